package library

import (
	"errors"
	"slices"
	"time"

	"github.com/entrain/entrain/internal/net/packetq"
	"github.com/entrain/entrain/internal/schema"
	"github.com/entrain/entrain/internal/tool/bind/abi"
	"github.com/entrain/entrain/transport"
)

// A carrier is a dialer whose packets the library's caller carries, in the requests and replies of its frames.
type carrier struct {
	conns  []*carried
	last   uint16
	orders reply // for the next reply
}

// A carried is a connection of a carrier.
type carried struct {
	carrier *carrier
	index   uint16
	info    transport.Info
	in      packetq.Queue
}

func (k *carrier) Dial(hello []byte) transport.Conn {
	k.last++
	c := &carried{carrier: k, index: k.last}
	k.conns = append(k.conns, c)
	k.orders.bytes(abi.SectionDial, int(c.index), hello)
	return c
}

// take takes in the news of a connection. One that has been hung up may have some yet, which is dropped.
func (k *carrier) take(s section, now time.Time) error {
	i := slices.IndexFunc(k.conns, func(c *carried) bool { return c.index == s.index })
	switch {
	case s.kind != abi.SectionArrival && s.kind != abi.SectionLink && s.kind != abi.SectionFailure:
		return s.misplaced()
	case i < 0:
		return nil
	case s.kind == abi.SectionArrival:
		return k.conns[i].arrive(s, now)
	case s.kind == abi.SectionLink:
		return k.conns[i].describe(s)
	}
	return k.conns[i].fail(s)
}

func (c *carried) arrive(s section, now time.Time) error {
	age, packet, err := s.number("a packet's age", maxClockMs)
	if err == nil {
		c.in.Push(packet, now.Add(-duration(age)))
	}
	return err
}

func (c *carried) describe(s section) error {
	var l abi.Link
	if err := s.read(linkType, schema.RefOf(&l)); err != nil {
		return err
	}
	if l.MaxPacket != 0 && (l.MaxPacket < 1024 || l.MaxPacket > transport.MaxPacket) {
		return fail(abi.CodeInvalid, "a link's MaxPacket is %d: give 1024 to %d, or 0", l.MaxPacket, transport.MaxPacket)
	}
	c.info = transport.Info{Name: l.Transport, Reliable: l.Reliable, MaxPacket: int(l.MaxPacket)}
	return nil
}

func (c *carried) fail(s section) error {
	var e abi.Ending
	if err := s.read(endingType, schema.RefOf(&e)); err != nil {
		return err
	}
	switch e.Code {
	case abi.CodeClosed:
		c.in.Fail(transport.ErrClosed)
	case abi.CodeRefused:
		c.in.Fail(&transport.RefusedError{Reason: e.Reason})
	default:
		c.in.Fail(errors.New(e.Message))
	}
	return nil
}

func (c *carried) Send(_ time.Time, packets [][]byte) error {
	err := c.in.Err()
	for i := 0; err == nil && i < len(packets); i++ {
		c.carrier.orders.bytes(abi.SectionPacket, int(c.index), packets[i])
	}
	return err
}

func (c *carried) Flush() error { return nil }

func (c *carried) Receive(_ time.Time, into []transport.Packet) (int, error) {
	return c.in.Receive(into)
}

func (c *carried) Notify(wake chan<- struct{}) { c.in.Notify(wake) }

func (c *carried) Info() transport.Info { return c.info }

func (c *carried) Close() error {
	k := c.carrier
	if i := slices.Index(k.conns, c); i >= 0 {
		k.conns = slices.Delete(k.conns, i, i+1)
		k.orders.bytes(abi.SectionHangUp, int(c.index), nil)
		c.in.Fail(transport.ErrClosed)
	}
	return nil
}
