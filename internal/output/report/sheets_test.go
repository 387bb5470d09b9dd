package report

import (
	"fmt"
	"testing"

	"omptel/internal/model"
)

// The device gives no times, so its kernels have only those of their launches.
func TestLaunchTimesHaveValuesToSortBy(t *testing.T) {
	onGPU := "0 device begin device=0 \"sm_90\"\n" + layered
	var got []string
	for _, sheet := range build(t, model.Filter{}, onGPU).Sheets(0) {
		for _, row := range sheet.Rows {
			if len(row.Cells) != len(sheet.Columns) {
				t.Fatalf("a row of %s has %d cells for %q", sheet.Name, len(row.Cells), sheet.Columns)
			}
			for i, title := range sheet.Columns {
				if title == "kernel time" && sheet.Name == "Sites" {
					got = append(got, fmt.Sprint(row.Cells[i].Text, " is ", row.Cells[i].Value))
				}
			}
		}
	}
	expect(t, []string{"110 ns (launch) is 110", "1 ns (launch) is 1"}, got)
}
