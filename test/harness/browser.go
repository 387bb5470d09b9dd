package harness

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"
)

// Browser is a headless Chromium that can reach only loopback.
type Browser struct {
	t   testing.TB
	ctx context.Context
}

// NewBrowser starts the chromium on the PATH.
func NewBrowser(t testing.TB) *Browser {
	path, err := exec.LookPath("chromium")
	if err != nil {
		t.Fatal(err)
	}
	options := append(slices.Clone(chromedp.DefaultExecAllocatorOptions[:]),
		chromedp.ExecPath(path),
		chromedp.DisableGPU,
		chromedp.WindowSize(1400, 1140),
		chromedp.Flag("no-sandbox", os.Geteuid() == 0),
		chromedp.Flag("no-proxy-server", true),
		chromedp.Flag("disable-component-update", true),
		chromedp.Flag("disable-quic", true),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"))
	ctx, stop := chromedp.NewExecAllocator(context.Background(), options...)
	t.Cleanup(stop)
	ctx, stop = chromedp.NewContext(ctx)
	t.Cleanup(stop)
	return &Browser{t, ctx}
}

func (b *Browser) run(action chromedp.Action) {
	b.t.Helper()
	if err := chromedp.Run(b.ctx, action); err != nil {
		b.t.Fatal(err)
	}
}

// Open loads a page.
func (b *Browser) Open(url string) { b.run(chromedp.Navigate(url)) }

// Eval returns the value of a JavaScript expression as text.
func (b *Browser) Eval(expression string) (value string) {
	b.t.Helper()
	b.run(chromedp.Evaluate(fmt.Sprintf("String(%s)", expression), &value))
	return value
}

// Await waits for a JavaScript promise.
func (b *Browser) Await(promise string) {
	b.t.Helper()
	awaited := func(p *runtime.EvaluateParams) *runtime.EvaluateParams { return p.WithAwaitPromise(true) }
	b.run(chromedp.Evaluate(promise, nil, awaited))
}

// WaitForText waits until the page shows all the parts.
func (b *Browser) WaitForText(parts ...string) {
	b.t.Helper()
	Eventually(b.t, fmt.Sprintf("the page to show %q", parts), func() bool {
		page := b.Eval("document.body.innerText")
		return !slices.ContainsFunc(parts, func(part string) bool { return !strings.Contains(page, part) })
	})
}

// Screenshot saves the window under dist/screenshots.
func (b *Browser) Screenshot(name string) {
	var picture []byte
	b.run(chromedp.CaptureScreenshot(&picture))
	Write(b.t, Path("dist/screenshots/"+name), string(picture))
}
