package sctp

import "time"

const (
	// maxFragment is the most of a message that fits a packet.
	maxFragment = MaxPacket - headerSize - itemHeaderSize - dataHeaderSize
	// lostAfter is the least time for which a chunk goes unacknowledged before it counts as lost.
	lostAfter = 500 * time.Millisecond
)

// A sender numbers DATA chunks, and tells the peer to stop waiting for those that were lost.
// Until it is told, a peer lists the gap in a SACK for every packet, and in the end takes no more.
type sender struct {
	next  uint32
	acked uint32 // the peer's cumulative TSN
	lost  uint32 // what has not arrived up to this TSN never will

	owesForward  bool
	forwardIsDue bool // it cannot wait for a message

	mark     uint32 // the last TSN as of markedAt
	markedAt time.Time
}

func newSender(first uint32) sender {
	return sender{next: first, acked: first - 1, lost: first - 1, mark: first - 1}
}

// after compares TSNs, which wrap round.
func after(a, b uint32) bool { return int32(a-b) > 0 }

func (s *sender) addData(b *builder, m Message, from, to int) {
	flags, protocol := byte(flagUnordered), uint32(protocolBinary)
	if from == 0 {
		flags |= flagFirst
	}
	if to == len(m.Data) {
		flags |= flagLast
	}
	if m.Text {
		protocol = protocolText
	}
	b.chunk(chunkData, flags, dataHeaderSize+to-from)
	b.words(s.next, 0, protocol)
	b.bytes(m.Data[from:to])
	s.next++
}

// takeSack gives up on the gaps that a SACK shows. A chunk that was only overtaken
// still has a round trip in which to arrive.
func (s *sender) takeSack(v []byte) error {
	if len(v) < sackSize {
		return errMalformed
	}
	cumulative, blocks := be.Uint32(v), int(be.Uint16(v[8:]))
	if len(v) < sackSize+blocks*blockSize {
		return errMalformed
	}
	highest := cumulative
	if blocks > 0 {
		highest += uint32(be.Uint16(v[sackSize+blocks*blockSize-2:]))
	}
	if after(s.acked, cumulative) || !after(s.next, highest) {
		return nil // overtaken, or of something never sent
	}
	s.acked = cumulative
	s.giveUp(highest)
	return nil
}

func (s *sender) giveUp(tsn uint32) {
	if after(tsn, s.lost) {
		s.lost = tsn
	}
	s.owesForward = after(s.lost, s.acked)
	s.forwardIsDue = s.forwardIsDue && s.owesForward
}

// tick gives up on old chunks too. After a long outage new ones are too far ahead for the
// peer to take, so no SACK shows the gap.
func (s *sender) tick(now time.Time) {
	if now.Sub(s.markedAt) >= lostAfter {
		if after(s.mark, s.acked) {
			s.giveUp(s.mark)
			s.forwardIsDue = true
		}
		s.mark, s.markedAt = s.next-1, now
	}
}

func (s *sender) addForwardTSN(b *builder) {
	if s.owesForward {
		s.owesForward, s.forwardIsDue = false, false
		b.chunk(chunkForwardTSN, 0, forwardTSNSize)
		b.words(s.lost)
	}
}
