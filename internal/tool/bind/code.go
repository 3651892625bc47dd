package bind

import (
	"bytes"
	"fmt"
	"strings"
)

// Code is source text under construction, in a language of braces. The zero value is empty.
type Code struct {
	bytes.Buffer
	depth int
}

// Line adds a formatted line. Lines between one that ends in "{" and one that starts with "}" are indented.
func (c *Code) Line(format string, args ...any) {
	line := fmt.Sprintf(format, args...)
	if strings.HasPrefix(line, "}") {
		c.depth--
	}
	c.indented(line)
	if strings.HasSuffix(line, "{") {
		c.depth++
	}
}

func (c *Code) indented(line string) {
	if line != "" {
		c.WriteString(strings.Repeat("\t", c.depth))
	}
	c.WriteString(strings.TrimRight(line, " ") + "\n")
}

// Comment adds each line of a text after a prefix. The caller escapes what would end the comment.
func (c *Code) Comment(prefix, text string) {
	for line := range strings.Lines(text) {
		c.indented(prefix + strings.TrimSuffix(line, "\n"))
	}
}

// blockSafe breaks up what would end or nest a block comment, or be a trigraph in C.
var blockSafe = strings.NewReplacer("*/", "* /", "/*", "/ *", "??", "? ?")

// Block adds a text, unless it is empty, as a comment between /** and */.
func (c *Code) Block(text string) {
	for safe := blockSafe.Replace(text); safe != text; safe = blockSafe.Replace(text) {
		text = safe
	}
	switch {
	case strings.Contains(text, "\n"):
		c.indented("/**")
		c.Comment(" * ", text)
		c.indented(" */")
	case text != "":
		c.indented("/** " + text + " */")
	}
}
