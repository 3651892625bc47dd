// Package output formats what the commands print.
package output

import (
	"encoding/json"
	"fmt"
	"io"
)

// JSON writes v, indented.
func JSON[T any](w io.Writer, v T) error {
	e := json.NewEncoder(w)
	e.SetIndent("", "  ")
	e.SetEscapeHTML(false)
	return e.Encode(v)
}

// Bytes returns a size with a decimal prefix, such as "1.4 MB".
func Bytes(n float64) string {
	switch {
	case n >= 999_950:
		return fmt.Sprintf("%.1f MB", n/1e6)
	case n >= 999.5:
		return fmt.Sprintf("%.1f kB", n/1e3)
	case n >= 10:
		return fmt.Sprintf("%.0f B", n)
	}
	return fmt.Sprintf("%.1f B", n)
}
