package harness

import (
	"fmt"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
)

// These act as a user does: the events come from the browser, not from a script.

// Point is a place in the window, in CSS pixels.
type Point struct{ X, Y float64 }

// Settle waits until the page has drawn what the last input asked for.
func (b *Browser) Settle() {
	b.t.Helper()
	const twoFrames = `new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(() => done(true))))`
	b.Await(twoFrames)
}

// Resize sets the size of the window.
func (b *Browser) Resize(width, height int64) { b.run(chromedp.EmulateViewport(width, height)) }

// Phone makes the window 390 pixels wide, with a touch screen.
func (b *Browser) Phone() {
	b.run(chromedp.EmulateViewport(390, 844, chromedp.EmulateMobile, chromedp.EmulateTouch, chromedp.EmulateScale(2)))
}

// ColourScheme makes the user prefer "light" or "dark".
func (b *Browser) ColourScheme(scheme string) {
	features := []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}}
	b.run(emulation.SetEmulatedMedia().WithFeatures(features))
}

// Centre scrolls to the element that a JavaScript expression gives, and returns its middle.
func (b *Browser) Centre(element string) (p Point) {
	b.t.Helper()
	b.run(chromedp.Evaluate(fmt.Sprintf(`((e) => {
		e.scrollIntoView({block: "center", behavior: "instant"});
		const box = e.getBoundingClientRect();
		return {X: box.x + box.width / 2, Y: box.y + box.height / 2};
	})(%s)`, element), &p))
	return p
}

func (b *Browser) input(actions ...chromedp.Action) {
	b.t.Helper()
	b.run(chromedp.Tasks(actions))
	b.Settle()
}

// Hover moves the mouse.
func (b *Browser) Hover(p Point) { b.input(input.DispatchMouseEvent(input.MouseMoved, p.X, p.Y)) }

// ClickAt clicks the left button.
func (b *Browser) ClickAt(p Point) { b.input(chromedp.MouseClickXY(p.X, p.Y)) }

// DoubleClickAt clicks twice at a place in the window.
func (b *Browser) DoubleClickAt(p Point) {
	b.ClickAt(p)
	b.input(chromedp.MouseClickXY(p.X, p.Y, chromedp.ClickCount(2)))
}

// Click clicks the first element that a CSS selector matches.
func (b *Browser) Click(selector string) {
	b.t.Helper()
	b.ClickAt(b.Centre(fmt.Sprintf("document.querySelector(%q)", selector)))
}

// Drag moves the mouse with the left button held.
func (b *Browser) Drag(from, to Point) {
	b.input(
		input.DispatchMouseEvent(input.MousePressed, from.X, from.Y).WithButton(input.Left).WithClickCount(1),
		input.DispatchMouseEvent(input.MouseMoved, to.X, to.Y).WithButton(input.Left).WithButtons(1),
		input.DispatchMouseEvent(input.MouseReleased, to.X, to.Y).WithButton(input.Left).WithClickCount(1))
}

// Wheel turns the wheel, or swipes on a touchpad, with these keys held.
func (b *Browser) Wheel(p Point, right, down float64, held input.Modifier) {
	b.input(input.DispatchMouseEvent(input.MouseWheel, p.X, p.Y).WithDeltaX(right).WithDeltaY(down).WithModifiers(held))
}

// Press types keys. Package chromedp/kb names those that are no characters.
func (b *Browser) Press(keys string, held ...input.Modifier) {
	b.input(chromedp.KeyEvent(keys, chromedp.KeyModifiers(held...)))
}

// Tap touches the screen briefly.
func (b *Browser) Tap(p Point) { b.Touch([]Point{p}) }

// Touch puts fingers on the screen, moves them through the further positions, and lifts them.
func (b *Browser) Touch(positions ...[]Point) {
	kind := input.TouchStart
	for _, fingers := range positions {
		var points []*input.TouchPoint
		for i, p := range fingers {
			points = append(points, &input.TouchPoint{X: p.X, Y: p.Y, ID: float64(i + 1)})
		}
		b.run(input.DispatchTouchEvent(kind, points))
		kind = input.TouchMove
	}
	b.input(input.DispatchTouchEvent(input.TouchEnd, []*input.TouchPoint{}))
}
