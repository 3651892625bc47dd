//go:build e2e && linux

package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"

	"github.com/entrain/entrain/internal/test/browsertest"
)

func TestE2EQuarryIsPlayedByTouch(t *testing.T) {
	h := hostQuarry(t)
	url, browser := h.node("-bots", "0").page, browsertest.Start(t)
	for _, screen := range []browsertest.Screen{browsertest.Portrait, browsertest.Landscape} {
		tab := browser.OpenWith(url+"?new", screen.Emulate(), browsertest.Returning, browsertest.Preload(watchScene))
		touchQuarry(phone{tab, t, screen}, digger{tab, h, fmt.Sprint("phone ", screen.Width)})
		tab.Close()
	}
}

func touchQuarry(p phone, d digger) {
	d.awaitLife("Old Pit")
	d.expectGround("Old Pit", grassy)

	p.t.Log("one thumb runs while the other looks")
	p.Run(`globalThis.from = camera().clone(false)`)
	back, middle := p.control("move", 0, 1), p.field(0.5, 0.4)
	p.Touch(back, middle)
	p.Touch(back, browsertest.Finger{X: middle.X + 60, Y: middle.Y + 140})
	p.WaitUntil(`camera().rotation.y < from.rotation.y - 0.3 && camera().rotation.x < -0.7`)
	p.WaitUntil(`camera().position.distanceTo(from.position) > 0.3`)
	p.Lift()

	p.t.Log("a button digs")
	p.gesture(fingers(p.control("dig", 0, 0)))
	p.WaitUntil(`shown("dug") > 0`)
	p.Run(`await afterFrames(2)`)
	p.WaitUntil(`particles() == 0`)

	p.t.Log("a thumb fires, and aims as it does so")
	fire := p.control("fire", 0, 0)
	p.Touch(fire)
	p.WaitUntil(`particles() > 0`)
	p.Run(`globalThis.from = camera().clone(false)`)
	p.Touch(browsertest.Finger{X: fire.X, Y: fire.Y - 100})
	p.WaitUntil(`Math.abs(camera().rotation.x - from.rotation.x - 0.6) < 0.02 && document.querySelector(".entrain-held")`)
	d.photograph("fire")
	p.Lift()
	p.expectHUDClear()
}

// expectHUDClear checks that the touch controls and all parts of the HUD that can show together are apart, and clear of the notch.
func (p phone) expectHUDClear() {
	s := p.screen
	faults := browsertest.Eval[[]string](p.Tab, fmt.Sprintf(`(() => {
		const faults = [], part = id => document.getElementById(id);
		const check = () => {
			const parts = [...document.querySelectorAll(".entrain-pad > div, #score, #vitals, #crosshair, #prompt, #feed, #board")];
			const boxes = parts.filter(e => e.checkVisibility({visibilityProperty: true})).map(e => [e.id || e.textContent, e.getBoundingClientRect()]);
			for (const [i, [name, a]] of boxes.entries()) {
				if (a.top < %d || a.right > %d || a.bottom > %d || a.left < %d) faults.push(name + " is off the screen or under the notch");
				for (const [other, b] of boxes.slice(0, i)) {
					if (Math.min(a.right, b.right) > Math.max(a.left, b.left) && Math.min(a.bottom, b.bottom) > Math.max(a.top, b.top)) faults.push(name + " overlaps " + other);
				}
			}
		};
		for (const list of ["feed", "red-team"]) part(list).innerHTML = ("<li><span>" + "W".repeat(32) + "</span></li>").repeat(20);
		part("prompt").textContent = "Use: get into the truck";
		part("result").textContent = "Blue wins";
		check();
		part("board").hidden = false;
		check();
		return faults;
	})()`, s.Top, s.Width-s.Right, s.Height-s.Bottom, s.Left))
	if len(faults) > 0 {
		p.t.Errorf("at %d by %d: %s", s.Width, s.Height, strings.Join(faults, "; "))
	}
}

func TestE2EQuarryHasAQueueAndAKillCam(t *testing.T) {
	h := hostQuarry(t)
	const name = "<i>Ada</i>"
	tab := browsertest.Start(t, smallWindow).OpenWith(h.node().page, browsertest.Preload(watchScene))
	s, d := screen{tab}, digger{tab, h, "Chromium"}
	s.WaitUntil(`document.activeElement.matches("dialog[open] input")`)
	s.Type(name + "\n")
	s.WaitUntil(kitIsPlaying)

	t.Log("the lobby's queue leads to a match of four against four")
	s.openLobby()
	s.click(".entrain-queue button", "Play")
	s.awaitNotice(`\n1 waiting$`)
	d.awaitLife("Old Pit")
	s.WaitUntil(`["red-team", "blue-team"].every(id => document.getElementById(id).children.length == 4)`)
	s.WaitUntil(fmt.Sprintf(`document.querySelector("#board .mine span").textContent == %q`, name))

	t.Log("the mouse looks down, and a grenade there kills")
	s.Do(chromedp.MouseClickXY(280, 60))
	s.WaitUntil(`document.pointerLockElement`)
	s.Run(`globalThis.seen = [];
		new MutationObserver(() => seen.push(mode())).observe(document.getElementById("hud"), {attributeFilter: ["data-mode"]})`)
	s.Do(chromedp.MouseEvent(input.DispatchMouseEventTypeMouseMoved, 280, 60), chromedp.MouseEvent(input.DispatchMouseEventTypeMouseMoved, 280, 900))
	s.WaitUntil(`camera().rotation.x < -1.5`)
	d.tap("g")
	s.WaitUntil(`seen.includes("kill-cam")`)
	d.photograph("kill-cam")
	if killer := d.text("killer"); killer != "Your own grenade" && !strings.HasPrefix(killer, "Killed by Bot") { // one may get there first
		t.Errorf("the kill-cam says %q", killer)
	}
	s.WaitUntil(`seen.includes("on-foot") && shown("deaths") > 0`)
	if browsertest.Eval[bool](tab, `!!document.querySelector("i")`) {
		t.Error("a name became an element")
	}
}
