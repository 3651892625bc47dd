//go:build entrain_load

package glue

import (
	"context"
	"io"
	"os"
	"os/signal"

	"github.com/entrain/entrain/cmd/entrain/internal/job"
	"github.com/entrain/entrain/cmd/entrain/internal/load"
	"github.com/entrain/entrain/sim"
)

// Load is the main function of entrain load.
func Load[W, I any](g sim.Game[W, I]) {
	job.Main(func(j job.Load, stdout, stderr io.Writer) error {
		ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
		defer stop()
		return load.Run(ctx, g, j, stdout, stderr)
	})
}
