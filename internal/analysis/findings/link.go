package findings

import (
	"fmt"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"omptel/internal/text"
)

// Link is the connection between the host and a device, for estimates. It is a flag's value.
type Link struct {
	BytesPerSecond uint64
	Latency        time.Duration // of each operation
}

// DefaultLink is about that of a PCIe 4 card.
var DefaultLink = Link{25e9, 10 * time.Microsecond}

func (l *Link) speed() string { return humanize.SIWithDigits(float64(l.BytesPerSecond), 2, "B/s") }

func (l *Link) String() string {
	return strings.NewReplacer(" ", "", "µ", "u").Replace(l.speed() + "," + l.Latency.String())
}

// Describe is for a sentence.
func (l *Link) Describe() string {
	return fmt.Sprintf("%s and %s an operation", l.speed(), text.Duration(int64(l.Latency)))
}

// Type names the value in the help.
func (l *Link) Type() string { return "SPEED,LATENCY" }

// Set reads a speed, a latency, or both with a comma between.
func (l *Link) Set(value string) error {
	for part := range strings.SplitSeq(strings.Join(strings.Fields(value), ""), ",") {
		if size, isSpeed := strings.CutSuffix(part, "/s"); isSpeed {
			bytes, err := humanize.ParseBytes(size)
			if err != nil || bytes == 0 || !strings.HasSuffix(size, "B") { // a lower-case b would be bits
				return fmt.Errorf("%s is not a speed in bytes a second, such as 25GB/s", part)
			}
			l.BytesPerSecond = bytes
		} else if latency, err := time.ParseDuration(part); err == nil && latency >= 0 {
			l.Latency = latency
		} else {
			return fmt.Errorf("%q is neither a speed such as 25GB/s nor a latency such as 10us", part)
		}
	}
	return nil
}
