//go:build js && wasm

package main

import "syscall/js"

// A speaker makes sounds with the browser's oscillators. It is silent until it is opened.
type speaker struct {
	context js.Value
	muted   bool
	last    map[string]float64 // when each wave last began
}

// A note slides from one frequency to another as it fades, over a length in seconds.
type note struct {
	wave                     string
	from, to, volume, length float64
}

// open starts the audio, which a browser allows only once the player has pressed something.
func (s *speaker) open() {
	if s.context.IsUndefined() {
		s.context, s.last = js.Global().Get("AudioContext").New(), map[string]float64{}
	} else if s.context.Get("state").String() == "suspended" {
		s.context.Call("resume")
	}
}

// play leaves out a note that closely follows another of its wave, so that a falling stack is not deafening.
func (s *speaker) play(n note) {
	if s.muted || s.context.IsUndefined() {
		return
	}
	now := s.context.Get("currentTime").Float()
	if now < s.last[n.wave]+0.04 {
		return
	}
	s.last[n.wave] = now
	slide := func(parameter js.Value, from, to float64) {
		parameter.Call("setValueAtTime", from, now)
		parameter.Call("exponentialRampToValueAtTime", to, now+n.length)
	}
	oscillator, gain := s.context.Call("createOscillator"), s.context.Call("createGain")
	oscillator.Set("type", n.wave)
	slide(oscillator.Get("frequency"), n.from, n.to)
	slide(gain.Get("gain"), n.volume, 0.001)
	oscillator.Call("connect", gain).Call("connect", s.context.Get("destination"))
	oscillator.Call("start")
	oscillator.Call("stop", now+n.length)
}
