package otlp

import (
	"context"
	"io"
)

// JSONSender returns a sender that writes the specification's JSON lines, a batch to a line.
func JSONSender(ctx context.Context, out io.Writer) *Sender {
	return newSender(ctx, jsonFile{out}, false)
}

type jsonFile struct{ out io.Writer }

func (jsonFile) close() error { return nil }

func (f jsonFile) deliver(_ context.Context, r request) (accepted int, err error) {
	line, err := traces.toJSON(r.data)
	if err != nil {
		return 0, err
	}
	if _, err := f.out.Write(append(line, '\n')); err != nil {
		return 0, err
	}
	return r.spans, nil
}
