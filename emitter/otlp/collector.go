package otlp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/cenkalti/backoff/v7"

	"omptel/internal/text"
)

// RetryPolicy says how long a sender tries when a batch fails for a reason that may pass.
type RetryPolicy struct {
	// Exiting is for live export, and is closed when the traced program exits.
	// Until then the sender never gives up, and no timeout runs.
	Exiting <-chan struct{}
	// Warn, if set, is told once of a failure that has lasted some seconds and needs the user.
	Warn func(string)
	// BatchTimeout is the time in which each batch must be accepted.
	BatchTimeout time.Duration
	// FirstTimeout, unless 0, takes its place until the collector has taken a batch.
	FirstTimeout time.Duration
	// AwaitStart retries even if nothing has listened so far. Without it, only a
	// collector that has taken a batch is waited for. An exiting program waits for neither.
	AwaitStart bool
}

// programRuns reports whether there is a traced program that has not begun to exit.
func (p RetryPolicy) programRuns() bool {
	select {
	case <-p.Exiting:
		return false
	default:
		return p.Exiting != nil
	}
}

// ErrRejected marks the error for spans that the collector saw and did not want.
var ErrRejected = errors.New("rejected")

// Sender returns a sender to the endpoint, which stops when ctx ends.
func (e *Endpoint) Sender(ctx context.Context, policy RetryPolicy) (*Sender, error) {
	t, err := e.transport()
	if err != nil {
		return nil, fmt.Errorf("%s: %s", e, e.quote(err.Error()))
	}
	return newSender(ctx, &collector{endpoint: e, transport: t, policy: policy}, policy.Exiting != nil), nil
}

// collector is the destination that retries, and counts what is rejected.
type collector struct {
	endpoint  *Endpoint
	transport transport
	policy    RetryPolicy

	responsive bool // it has judged a batch, and for live export one since the exit began
	rejected   int
	rejection  string
}

func (c *collector) close() error {
	c.transport.close()
	if c.rejected == 0 {
		return nil
	}
	return fmt.Errorf("%s %w %s: %s", c.endpoint, ErrRejected, text.Plural(c.rejected, "span"), c.rejection)
}

// randomPauses doubles from first up to longest. They are random,
// so that ranks that failed together do not all return together.
func randomPauses(first, longest time.Duration) *backoff.ExponentialBackOff {
	pauses := backoff.NewExponentialBackOff()
	pauses.InitialInterval = first
	pauses.MaxInterval = longest
	pauses.Multiplier = 2
	return pauses
}

func (c *collector) deliver(parent context.Context, r request) (accepted int, err error) {
	ctx, cancel := c.withBatchTimeout(parent)
	defer cancel()
	pauses := randomPauses(100*time.Millisecond, 1500*time.Millisecond)
	// A refusal may pass too while a job runs, as when a gateway restarts, but seldom at once.
	refusals := randomPauses(250*time.Millisecond, time.Minute)

	var problem string
	began := time.Now()
	for ctx.Err() == nil {
		running := c.policy.programRuns()
		var response traceResponse
		f := c.transport.upload(ctx, r.data, &response)
		if f == nil {
			partial := response.GetPartialSuccess()
			return c.count(r, partial.GetRejectedSpans(), c.endpoint.reason(partial.GetErrorMessage())), nil
		}
		if f.kind == badBatch {
			return c.count(r, int64(r.spans), f.message), nil
		}
		if ctx.Err() != nil {
			break
		}
		problem = f.message
		if !running && (f.kind == permanent || f.kind == unreachable && !c.awaitsListener()) {
			break
		}
		pause := pauses.NextBackOff()
		if f.kind == permanent {
			pause = refusals.NextBackOff()
			c.warnOfRefusal(problem, began)
		}
		var exiting <-chan struct{}
		if running && (f.wait <= 0 || f.kind == permanent) {
			exiting = c.policy.Exiting
		}
		select {
		case <-time.After(max(f.wait, pause)):
		case <-exiting:
			pauses.Reset()
		case <-ctx.Done():
		}
	}
	if problem == "" && c.responsive && parent.Err() != nil {
		return 0, fmt.Errorf("%s was still taking spans: %w", c.endpoint, context.Cause(parent))
	}
	return 0, fmt.Errorf("%s: %s", c.endpoint, cmp.Or(problem, noAnswer))
}

// warnOfRefusal leaves a short run to its closing line.
func (c *collector) warnOfRefusal(problem string, since time.Time) {
	const patience = 3 * time.Second
	if c.policy.Warn != nil && time.Since(since) >= patience {
		c.policy.Warn(fmt.Sprintf("spans are not being sent: %s: %s; omptel keeps trying", c.endpoint, problem))
		c.policy.Warn = nil
	}
}

// awaitsListener reports whether to retry while nothing listens, once no program runs.
func (c *collector) awaitsListener() bool {
	return c.policy.Exiting == nil && (c.policy.AwaitStart || c.responsive)
}

// count notes the collector's verdict on a request, and returns how many spans it accepted.
func (c *collector) count(r request, rejected int64, reason string) int {
	c.responsive = !c.policy.programRuns()
	n := int(min(max(rejected, 0), int64(r.spans)))
	if n > 0 {
		c.rejected += n
		c.rejection = reason
	}
	return r.spans - n
}

// withBatchTimeout starts a batch's time now, or when the traced program exits.
func (c *collector) withBatchTimeout(parent context.Context) (context.Context, context.CancelFunc) {
	timeout := c.policy.BatchTimeout
	if !c.responsive {
		timeout = cmp.Or(c.policy.FirstTimeout, timeout)
	}
	ctx, cancel := context.WithCancel(parent)
	go func() {
		if c.policy.Exiting != nil {
			select {
			case <-c.policy.Exiting:
			case <-ctx.Done():
			}
		}
		defer time.AfterFunc(timeout, cancel).Stop()
		<-ctx.Done()
	}()
	return ctx, cancel
}
