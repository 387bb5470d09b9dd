package dump

import (
	"fmt"
	"io"
	"strings"

	"omptel/internal/journal"
)

// layouts has each record's name, its fields, and how many of those an end has.
// A field that begins with @ is an address or an id, and is written in hex.
var layouts = map[journal.Type]struct {
	name, fields string
	atEnd        int
}{
	journal.Target:   {"target", "@id kind site device @task @target_task", 2},
	journal.Submit:   {"submit", "@id @region teams", 1},
	journal.Task:     {"task", "@id @parent @flags site", 0},
	journal.DataOp:   {"data_op", "@id @dest optype @region @src bytes site src_device dest_device @task variable hashed", 3},
	journal.Depend:   {"depend", "@task @address type", 0},
	journal.Stack:    {"stack", "", 0},
	journal.Parallel: {"parallel", "@id @task @flags site", 1},
	journal.Implicit: {"implicit", "@task @parallel @flags threads", 1},
	journal.Switch:   {"switch", "@prior status @next", 0},
	journal.Wait:     {"wait", "@task kind site", 3},
	journal.Module:   {"module", "number size modified", 0},
	journal.Site:     {"site", "number module @offset role", 0},
	journal.Device:   {"device", "device", 1},
	journal.Load:     {"load", "device bytes", 0},
	journal.Register: {"register", "event answer by", 0},
	journal.Control:  {"control", "command", 0},
	journal.State:    {"state", "state errno", 0},
	journal.Join:     {"join", "barrier", 0},
	journal.Content:  {"content", "@id @hash", 0},
	journal.Tracing:  {"tracing", "device", 1},
	journal.Clock:    {"clock", "device device_time time @translated @translated_later", 0},
	journal.DeviceOp: {"device_op", "@id start end optype teams device", 0},
	journal.Gap:      {"gap", "", 0},
}

// Events writes a journal's facts and records, and returns what is damaged.
func Events(out io.Writer, file *journal.File) (damage []string, err error) {
	for _, fact := range file.Facts {
		_, _ = fmt.Fprintf(out, "fact %q\n", fact)
	}
	reader := file.Events()
	for e := reader.Next(); e != nil && err == nil; e = reader.Next() {
		layout, ok := layouts[e.Type]
		if !ok {
			layout.name = fmt.Sprintf("type%d", e.Type)
		}
		line := fmt.Sprintf("%d thread=%d %s%s", e.Time, e.Thread, layout.name, [...]string{"", " begin", " end", " beginend"}[e.Endpoint])
		fields := strings.Fields(layout.fields)
		if e.Endpoint == journal.End {
			fields = fields[:layout.atEnd]
		}
		for i, field := range fields {
			switch name, hex := strings.CutPrefix(field, "@"); {
			case hex:
				line += fmt.Sprintf(" %s=%#x", name, e.F[i])
			case name == "by" && e.F[i] <= 2:
				line += " by=" + [...]string{"?", "go", "c"}[e.F[i]]
			default:
				line += fmt.Sprintf(" %s=%d", name, int64(e.F[i]))
			}
		}
		if e.Text != nil {
			line += fmt.Sprintf(" %q", e.Text)
		}
		_, err = fmt.Fprintln(out, line)
	}
	return reader.Damage(), err
}
