// Package core holds what the rules and the engines both touch: table storage,
// the data of one tick, and random streams. Package sim is its public face.
package core

// A Player is a seat number with the seat's generation above it.
type Player uint32

const (
	seatBits = 12
	// MaxSeats is the number of players that a match can hold at once.
	MaxSeats = 1<<seatBits - 1
	// MaxGeneration is the last generation that a seat can be given out with.
	MaxGeneration = 1<<(32-seatBits) - 1
)

// NewPlayer returns the player who is the given generation to sit in a seat.
// Seats count from 1 and generations from 0.
func NewPlayer(seat, generation int) Player { return Player(generation)<<seatBits | Player(seat) }

// Seat returns p's seat, or 0 for the server.
func (p Player) Seat() int { return int(p & MaxSeats) }

// Generation returns how many players had p's seat before p.
func (p Player) Generation() int { return int(p >> seatBits) }

// An ID names a row. From the top it holds 36 bits of birth tick, then either
//
//	0, and 27 bits of place among the server's rows of that tick; or
//	1, 12 bits of seat, and 15 bits of place among that seat's rows of that tick.
//
// Places count from 1. A client that predicts its own rows therefore gives them
// the IDs that the server will, and IDs sort by age.
type ID uint64

const (
	birthShift = 28
	seatShift  = 15
	seatedBit  = 1 << 27

	// MaxTick is the last tick that an ID can be born in.
	MaxTick = 1<<(64-birthShift) - 1
	// MaxRows is the number of rows that one table can hold.
	MaxRows = 1 << 22
	// MaxPlayerAdds is how many rows a table takes for one player in one tick.
	MaxPlayerAdds = 1<<seatShift - 1
)

// NewID returns the ID of the given place among a seat's rows of a tick.
func NewID(birth uint64, seat, place int) ID {
	id := ID(birth)<<birthShift | ID(place)
	if seat != 0 {
		id |= seatedBit | ID(seat)<<seatShift
	}
	return id
}

// Birth returns the tick that added the row.
func (id ID) Birth() uint64 { return uint64(id >> birthShift) }

// Split undoes NewID.
func (id ID) Split() (birth uint64, seat, place int) {
	birth = id.Birth()
	if id&seatedBit == 0 {
		return birth, 0, int(id & (seatedBit - 1))
	}
	return birth, int(id>>seatShift) & MaxSeats, int(id & MaxPlayerAdds)
}
