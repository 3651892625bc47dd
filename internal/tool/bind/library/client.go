package library

import (
	"errors"
	"math"
	"reflect"
	"sync"
	"time"

	"github.com/entrain/entrain/internal/schema"
	"github.com/entrain/entrain/internal/session"
	"github.com/entrain/entrain/internal/tool/bind/abi"
	"github.com/entrain/entrain/internal/tool/bind/shape"
	"github.com/entrain/entrain/internal/wire"
)

// A client is what a handle stands for.
type client struct {
	mu sync.Mutex
	*session.Client
	shape *shape.Game

	// Its packets go through one of these.
	carrier carrier
	rooms   RoomDialer
	match   Match

	epoch      time.Time // when the caller's clock was 0
	view, past *mirror
	state      abi.State
	stats      abi.Stats
	ending     *abi.Ending
	broken     error // it panicked, in whatever state
	closed     bool

	out    reply // of the call in progress: the caller's own buffer, for as long as that is large enough
	unread reply
}

// call returns the size of a call's reply, and whether the handle is done with.
func (c *client) call(call abi.Call, in, out []byte) (size int, done bool, err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.out = out[:0]
	switch {
	case call == abi.CallRepeat && c.unread == nil:
		err = fail(abi.CodeInvalid, "there is no reply to repeat")
	case call == abi.CallClose:
		c.closed, c.unread = true, nil
		err = c.guard(call, in)
	case c.unread != nil && (call != abi.CallRepeat || len(c.unread) > len(out)):
		return 0, false, c.tooLong(len(out))
	case c.unread != nil:
		c.out, c.unread = append(c.out, c.unread...), nil
	case c.broken != nil:
		err = c.broken
	default:
		err = c.guard(call, in)
	}
	if err == nil && len(c.out) > len(out) {
		c.unread = c.out
		return 0, false, c.tooLong(len(out))
	}
	size, c.out = len(c.out), nil
	return size, c.closed, err
}

func (c *client) tooLong(room int) error {
	return fail(abi.CodeBuffer, "the reply takes %d bytes, and the buffer has %d: repeat it with a larger one", len(c.unread), room)
}

// guard is do, after whose panic nothing that the client says can be trusted.
func (c *client) guard(call abi.Call, in []byte) (err error) {
	defer func() {
		if err != nil && codeOf(err) == abi.CodeInternal {
			c.broken = err
		}
	}()
	defer catch(&err)
	return c.do(call, in)
}

// do carries out a call. It must have read all of in before it writes to c.out.
func (c *client) do(call abi.Call, in []byte) error {
	switch call {
	case abi.CallSetInput:
		return c.setInput(in)
	case abi.CallSend:
		return c.send(in)
	case abi.CallUpdate:
		return c.update(in)
	case abi.CallViewAt:
		return c.viewAt(in)
	case abi.CallView:
		c.writeView()
	case abi.CallPending:
		c.writePending()
	case abi.CallStats:
		c.writeStats()
	case abi.CallSeat:
		c.writeSeat()
	case abi.CallClose:
		_ = c.Close() // it never fails
		c.writeOrders()
	default:
		return fail(abi.CodeInvalid, "there is no call %d", call)
	}
	return nil
}

func (c *client) setInput(in []byte) error {
	s, err := only(in, abi.SectionInput)
	if err == nil {
		err = s.read(c.shape.Input, c.InputBuffer())
	}
	if err == nil {
		c.TakeInput()
	}
	return err
}

func (c *client) send(in []byte) error {
	s, err := only(in, abi.SectionCommand)
	if err != nil {
		return err
	}
	t := shape.Find(c.shape.Commands, int(s.index))
	if t == nil {
		return fail(abi.CodeInvalid, "the game has no command of type %d", s.index)
	}
	m := c.Plan.Messages[s.index]
	value := m.New()
	if err := s.read(t, value); err != nil {
		return err
	}
	return c.Send(reflect.ValueOf(m.Pointer(value)).Elem().Interface())
}

// maxClockMs is about the longest time.Duration.
const maxClockMs = 9e12

func (c *client) update(in []byte) error {
	now, in, err := c.readClock(in)
	for err == nil && len(in) > 0 {
		var s section
		s, in, err = cut(in)
		if err == nil {
			err = c.carrier.take(s, now)
		}
	}
	if err != nil {
		return err
	}
	var hosting error
	if c.match != nil {
		hosting = c.match.Update(now)
	}
	if err := c.Update(now); err != nil && c.ending == nil {
		if errors.Is(hosting, wire.Rules) { // a server does not tell its clients where it panicked
			err = hosting
		}
		c.ending = &abi.Ending{Code: codeOf(err), Message: err.Error(), Reason: wire.Reason(err)}
	}
	c.writeView()
	c.writeEvents(abi.SectionEvent, c.Events.Shown())
	c.writeEvents(abi.SectionRetracted, c.Events.Retracted())
	return nil
}

// readClock returns the time of a frame, and the rest of its request.
func (c *client) readClock(in []byte) (time.Time, []byte, error) {
	if len(in) == 0 {
		return time.Now(), nil, nil
	}
	s, rest, err := cut(in)
	switch {
	case err != nil || s.kind != abi.SectionClock:
		return time.Now(), in, err
	case c.rooms != nil:
		return time.Time{}, nil, fail(abi.CodeInvalid, "a client of a server reads its own clock, which its packets are timed by")
	}
	ms, _, err := s.number("the time", maxClockMs)
	if err == nil && c.epoch.IsZero() {
		c.epoch = time.Now().Add(-duration(ms))
	}
	return c.epoch.Add(duration(ms)), rest, err
}

func (c *client) viewAt(in []byte) error {
	s, err := only(in, abi.SectionPast)
	if err != nil {
		return err
	}
	var tick float64
	if err := s.read(floatType, schema.RefOf(&tick)); err != nil || math.IsNaN(tick) {
		return err
	}
	if w := c.ViewAt(tick); w != nil {
		c.out.value(abi.SectionPast, 0, floatType, schema.RefOf(&tick))
		c.past.write(&c.out, w)
	}
	return nil
}
