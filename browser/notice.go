//go:build js && wasm

package browser

import (
	"errors"
	"strconv"
	"syscall/js"
	"time"

	"github.com/entrain/entrain"
	"github.com/entrain/entrain/internal/tool/dom"
)

// briefWait is how long a match may be held for a player before the page says so.
const briefWait = 250 * time.Millisecond

// A notice tells the player why the game is not running.
type notice struct {
	box, line, buttons js.Value
	text               string
	lastMoving         time.Time // when the match was last not held for anyone
}

func newNotice(stage js.Value, showLobby func()) *notice {
	n := &notice{box: dom.Add(stage, "div", "entrain-notice", "")}
	n.box.Set("role", "status")
	n.box.Set("hidden", true)
	n.line = dom.Add(n.box, "p", "", "")
	n.buttons = dom.Add(n.box, "div", "", "")
	dom.Button(n.buttons, "Play again", func() { js.Global().Get("location").Call("reload") })
	dom.Button(n.buttons, "Lobby", showLobby)
	return n
}

func (n *notice) show(text string, final bool) {
	if text != n.text {
		n.text = text
		n.line.Set("textContent", text)
		n.box.Set("hidden", text == "")
		n.buttons.Set("hidden", !final)
	}
}

// report shows the first seat that has something to say. One that the game
// itself closed has not.
func (n *notice) report(seats []*seat, now time.Time) {
	for _, s := range seats {
		if errors.Is(s.err, entrain.ErrClosed) {
			continue
		}
		if text := n.describe(s, now); text != "" {
			n.show(text, s.err != nil)
			return
		}
	}
	n.show("", false)
}

func (n *notice) describe(s *seat, now time.Time) string {
	if s.err != nil {
		return ending(s.err)
	}
	switch s.Status() {
	case entrain.Connecting:
		return "Connecting…"
	case entrain.Reconnecting:
		return "Connection lost. Reconnecting…"
	case entrain.Loading:
		if done := s.Progress(); done > 0 && done < 1 {
			return "Loading… " + strconv.Itoa(int(done*100)) + "%"
		}
		if s.played {
			return "Loading…"
		}
		return "Waiting for the match to start…"
	default:
		s.played = true
	}
	for range s.Waiting() {
		if now.Sub(n.lastMoving) > briefWait {
			return "Waiting for a slow player…"
		}
		return ""
	}
	n.lastMoving = now
	return ""
}

func ending(err error) string {
	switch {
	case errors.Is(err, entrain.ErrEnded):
		return "The match is over."
	case errors.Is(err, entrain.ErrReplaced):
		return "Your seat is now in use in another tab, or on another device."
	case errors.Is(err, entrain.ErrKicked):
		return "You were removed: " + entrain.Reason(err)
	case errors.Is(err, entrain.ErrRefused), errors.Is(err, entrain.ErrFull), errors.Is(err, entrain.ErrIncompatible):
		return "Cannot join: " + entrain.Reason(err)
	}
	return "Disconnected: " + entrain.Reason(err)
}
