//go:build entrain_describe

package glue

import (
	"encoding/json"
	"io"
	"os"

	"github.com/entrain/entrain/cmd/entrain/internal/job"
	"github.com/entrain/entrain/internal/schema"
	"github.com/entrain/entrain/internal/tool/bind/shape"
	"github.com/entrain/entrain/sim"
)

// Describe is the main function of the program that tells entrain bind a game's shape.
func Describe[W, I any](g sim.Game[W, I]) {
	job.Main(func(j job.Describe, _, _ io.Writer) error {
		plan, err := schema.Compile(g)
		if err != nil {
			return err
		}
		description, err := json.Marshal(shape.Of(plan))
		if err != nil {
			return err
		}
		return os.WriteFile(j.Output, description, 0o600)
	})
}
