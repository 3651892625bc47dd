// Package job describes the work that needs a game's own types. The entrain
// command compiles a program around the game, and writes it a job as JSON.
package job

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/entrain/entrain/cmd/entrain/internal/exit"
)

// Replay asks for one of Dump, Verify and Diff.
type Replay struct {
	Verb  string
	Files []string
	Tick  *uint64 // to dump; nil is the last
	JSON  bool
}

// The verbs of a Replay.
const (
	Dump   = "dump"
	Verify = "verify"
	Diff   = "diff"
)

// Load asks for a load test.
type Load struct {
	URL       string
	Bots      int
	For       time.Duration // from when the last bot has been started
	JoinRate  float64       // bots started in a second
	Transport string
	Insecure  bool
	Tickets   []string // one for each bot, or none
	Link      Link
	Seed      uint64
	JSON      bool
}

// Describe asks for the game's shape.
type Describe struct {
	Output string // the file to write it to, since the rules may print
}

// Main is the main function of such a program. It reads a job from standard input,
// does it, and exits.
func Main[J Replay | Load | Describe](do func(j J, stdout, stderr io.Writer) error) {
	var j J
	if err := json.NewDecoder(os.Stdin).Decode(&j); err != nil {
		os.Exit(exit.Status(fmt.Errorf("reading the job: %w", err), os.Stderr))
	}
	os.Exit(exit.Status(do(j, os.Stdout, os.Stderr), os.Stderr))
}
