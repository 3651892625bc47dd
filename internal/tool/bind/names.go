package bind

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// words splits a Go name: MaxHP, HPMax and OwnerIDs have two each, and Vec2 has one.
func words(name string) (all []string) {
	for part := range strings.FieldsFuncSeq(name, func(r rune) bool { return r == '_' }) {
		letters, start := []rune(part), 0
		lower := func(i int) bool { return i < len(letters) && unicode.IsLower(letters[i]) }
		for i := 1; i < len(letters); i++ {
			plural := lower(i+1) && letters[i+1] == 's' && !lower(i+2)
			if unicode.IsUpper(letters[i]) && (!unicode.IsUpper(letters[i-1]) || lower(i+1) && !plural) {
				all, start = append(all, string(letters[start:i])), i
			}
		}
		all = append(all, string(letters[start:]))
	}
	return all
}

func capitalized(s string) string {
	first, size := utf8.DecodeRuneInString(s)
	return string(unicode.ToUpper(first)) + s[size:]
}

// Camel returns an exported name with its first word in lower case: dx for DX, and ownerIDs for OwnerIDs.
func Camel(name string) string {
	first := words(name)[0]
	return strings.ToLower(first) + name[len(first):]
}

// Snake returns a name in lower case with underscores: max_hp for MaxHP.
func Snake(name string) string { return strings.ToLower(strings.Join(words(name), "_")) }

// UpperSnake is Snake in capitals.
func UpperSnake(name string) string { return strings.ToUpper(Snake(name)) }

// A Namer gives out one language's names, and keeps the first collision. The zero value needs only its Language.
type Namer struct {
	Language string
	Err      error

	owners map[[2]string]string
}

// Claim returns the name that a Go declaration gets in a scope, such as a struct: the wanted one, with an underscore
// after it if that is reserved. Asking again for the same declaration gives the same answer. If another has the name, it sets Err.
func (n *Namer) Claim(scope, declaration, wanted string, reserved ...string) string {
	for slices.Contains(reserved, wanted) {
		wanted += "_"
	}
	key := [2]string{scope, wanted}
	if other, taken := n.owners[key]; taken && other != declaration && n.Err == nil {
		n.Err = fmt.Errorf("%s and %s would both be called %s in %s: rename one", other, declaration, wanted, n.Language)
	}
	if n.owners == nil {
		n.owners = map[[2]string]string{}
	}
	n.owners[key] = declaration
	return wanted
}
