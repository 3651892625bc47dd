//go:build entrain_replay

package glue

import (
	"io"

	"github.com/entrain/entrain/cmd/entrain/internal/inspect"
	"github.com/entrain/entrain/cmd/entrain/internal/job"
	"github.com/entrain/entrain/internal/schema"
	"github.com/entrain/entrain/sim"
)

// Replay is the main function of entrain replay.
func Replay[W, I any](g sim.Game[W, I]) {
	job.Main(func(j job.Replay, stdout, stderr io.Writer) error {
		plan, err := schema.Compile(g)
		if err != nil {
			return err
		}
		return inspect.Run(plan, j, stdout, stderr)
	})
}
