// Package exit holds the entrain command's exit codes, which it shares with the
// programs that it compiles against a game.
package exit

import (
	"errors"
	"fmt"
	"io"
	"strings"
)

// A Code is an exit status. As an error, it means that the cause has been told.
type Code int

// The codes other than 0, which is success.
const (
	Found   Code = 1 // a check ran, and found a fault
	Usage   Code = 2 // the command line is wrong
	Trouble Code = 3 // the job could not be done
)

// Error names the status.
func (c Code) Error() string { return fmt.Sprint("exit status ", int(c)) }

// Status returns the status to exit with after err, which it writes to stderr
// unless it is a Code.
func Status(err error, stderr io.Writer) int {
	if err == nil {
		return 0
	}
	if code, told := errors.AsType[Code](err); told {
		return int(code)
	}
	fmt.Fprintln(stderr, "entrain:", strings.TrimPrefix(err.Error(), "entrain: "))
	return int(Trouble)
}
