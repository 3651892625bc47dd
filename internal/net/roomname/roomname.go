// Package roomname says what a room may be called. A name is either chosen by
// a player, and then in lower case, or is Mark followed by a random code.
package roomname

import (
	"crypto/rand"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	// Default is the room of a player who asks for none.
	Default = "main"
	// Mark starts the name of a room that has a code.
	Mark = "~"

	maxRunes = 32
	maxBytes = 64

	// codeAlphabet is Crockford's base 32, which leaves out I, L, O and U.
	codeAlphabet = "0123456789ABCDEFGHJKMNPQRSTVWXYZ"
	codeLength   = 6
)

// misread undoes what people do to a code that they copy by eye.
var misread = strings.NewReplacer("O", "0", "I", "1", "L", "1", "-", "", " ", "")

// Parse returns the one spelling of a name. Its error is fit to show to a player.
func Parse(text string) (string, error) {
	name := strings.TrimSpace(text)
	if strings.HasPrefix(name, Mark) {
		return ParseCode(name)
	}
	if !printable(name) {
		return "", fmt.Errorf("a room's name must be printable text, unlike %.32q", name)
	}
	name = strings.ToLower(name)
	if !short(name) {
		return "", fmt.Errorf("a room's name takes 1 to %d characters, and at most %d bytes", maxRunes, maxBytes)
	}
	return name, nil
}

// IsPlain reports whether text is short and printable, as a room's name has to be.
func IsPlain(text string) bool { return printable(text) && short(text) }

func printable(s string) bool {
	return utf8.ValidString(s) && !strings.ContainsFunc(s, func(r rune) bool { return !unicode.IsPrint(r) })
}

func short(s string) bool {
	return s != "" && len(s) <= maxBytes && utf8.RuneCountInString(s) <= maxRunes
}

// ParseCode returns the name of the room that has a code. Its error is fit to
// show to a player.
func ParseCode(text string) (string, error) {
	code := misread.Replace(strings.ToUpper(strings.TrimPrefix(strings.TrimSpace(text), Mark)))
	if len(code) != codeLength || strings.Trim(code, codeAlphabet) != "" {
		return "", fmt.Errorf("%.32q is not a room's code, which is %d letters and digits", text, codeLength)
	}
	return Mark + code, nil
}

// NewCode returns a name with a code that cannot be predicted.
func NewCode() string {
	var code [codeLength]byte
	_, _ = rand.Read(code[:]) // it never fails
	for i, b := range code {
		code[i] = codeAlphabet[int(b)%len(codeAlphabet)]
	}
	return Mark + string(code[:])
}

// IsCode reports whether a parsed name has a code.
func IsCode(name string) bool { return strings.HasPrefix(name, Mark) }
