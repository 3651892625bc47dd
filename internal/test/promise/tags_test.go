package promise

import (
	"strings"
	"testing"

	"github.com/entrain/entrain/internal/schema"
	"github.com/entrain/entrain/netsim"
)

func TestTagsAndPresetsOnlyGrow(t *testing.T) {
	var lines []string
	for name := range strings.SplitSeq((^schema.Flags(0)).String(), ",") {
		if _, err := schema.ParseTag(name + "=Table"); err == nil {
			name += "=TABLE"
		} else if _, err := schema.ParseTag(name); err != nil {
			name += "=N"
		}
		lines = append(lines, "tag "+name)
	}
	for _, name := range netsim.Presets() {
		link, err := netsim.ParseLink(name)
		if err != nil {
			t.Fatal(err)
		}
		lines = append(lines, "link "+name+" is "+link.String())
	}
	Hold(t, "words.txt", lines)
}
