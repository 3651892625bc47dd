package session

import (
	"io"
	"time"

	"github.com/entrain/entrain/internal/core"
	"github.com/entrain/entrain/internal/wire"
)

// Config is a match's config, checked and with its defaults filled in.
type Config struct {
	wire.Timing
	Policy                    Policy // of the engine
	Seed                      uint64 // 0 to use a saved one, or else draw one
	Setup                     []byte
	MinPlayers, MaxPlayers    int
	Bandwidth                 int
	MaxWait, MaxLoad, MaxPing time.Duration
	Record                    io.Writer
	Restore                   io.Reader

	// Served says that Update is called as soon as Sleep asks. The match then has a
	// Deadline, and delays its first tick by up to one, so that all the matches of a
	// process with the same tick rate share their wake-ups and socket reads.
	Served bool

	// Admit, if set, must not block. It sees to it that done is called, from any
	// goroutine, now or later.
	Admit func(h wire.Hello, done func(core.Identity, error))
	// Entropy fills b with secret random bytes.
	Entropy func(b []byte)
	// Spread calls job for each i below n, and returns n when all are done. If until is
	// not zero and has passed, it may do only the first few, and return how many. Jobs
	// with different worker numbers, which count from 0, may run at the same time. work
	// is about how many rows they will handle between them.
	Spread func(n, work int, until time.Time, job func(worker, i int)) int
}

// MaxWorkers is one more than the greatest worker number that Spread may use.
const MaxWorkers = 16

// ClientConfig is a client's config, checked.
type ClientConfig struct {
	Hello    wire.Hello // without the fingerprint
	SendRate int
	History  time.Duration
}
