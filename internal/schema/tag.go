package schema

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"reflect"
	"strconv"
	"strings"
)

// Flags is a set of the tags that take no value, and of those that were given one.
type Flags uint16

// The tags. Their order is that of flagNames, and part of the fingerprint.
const (
	Step Flags = 1 << iota
	Min
	Max
	Wrap
	Smooth
	Snap
	Owner
	Server
	Predict
	Position
	Press
	Hold
	Static
	Rides
)

var flagNames = [...]string{
	"step", "min", "max", "wrap", "smooth", "snap", "owner", "server", "predict", "position", "press", "hold", "-", "rides",
}

// String lists the tags in f.
func (f Flags) String() string {
	var names []string
	for i, name := range flagNames {
		if f&(1<<i) != 0 {
			names = append(names, name)
		}
	}
	return strings.Join(names, ",")
}

// A Tag is a parsed `net:"…"` tag.
type Tag struct {
	Flags                Flags
	Step, Min, Max, Wrap float64
	Carrier              string // the table that rides names
	inheritedStep        bool   // Step is that of a struct around the field
}

// Has reports whether t has any of the given tags.
func (t Tag) Has(f Flags) bool { return t.Flags&f != 0 }

func (t *Tag) value(f Flags) *float64 {
	switch f {
	case Step:
		return &t.Step
	case Min:
		return &t.Min
	case Max:
		return &t.Max
	case Wrap:
		return &t.Wrap
	}
	return nil
}

// FieldTag parses the net key of a whole struct tag.
func FieldTag(all reflect.StructTag) (Tag, error) {
	text, ok := all.Lookup("net")
	if !ok && (strings.HasPrefix(string(all), "net:") || strings.Contains(string(all), " net:")) {
		return Tag{}, errors.New("the tag is malformed: write it as `net:\"step=0.01,min=0\"`")
	}
	return ParseTag(text)
}

// ParseTag parses the text between the quotes of a net tag.
func ParseTag(text string) (Tag, error) {
	var t Tag
	for term := range strings.SplitSeq(text, ",") {
		term = strings.TrimSpace(term)
		if term != "" {
			if err := t.parseTerm(term); err != nil {
				return Tag{}, err
			}
		}
	}
	return t, t.check()
}

func (t *Tag) parseTerm(term string) error {
	name, text, hasValue := strings.Cut(term, "=")
	name = strings.TrimSpace(name)
	var flag Flags
	for i, known := range flagNames {
		if name == known {
			flag = 1 << i
		}
	}
	value := t.value(flag)
	switch {
	case flag == 0:
		return fmt.Errorf("unknown tag %q: use %s", name, strings.Join(flagNames[:], ", "))
	case t.Has(flag):
		return fmt.Errorf("tag %s is given twice: remove one", name)
	case flag == Rides:
		t.Carrier = strings.TrimSpace(text)
		if t.Carrier == "" {
			return errors.New("tag rides needs the name of a table: write it as in rides=Lifts")
		}
	case value == nil && hasValue:
		return fmt.Errorf("tag %s takes no value: write just %s", name, name)
	case value != nil:
		v, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
		if err != nil || math.IsNaN(v) || math.IsInf(v, 0) {
			return fmt.Errorf("tag %s needs a finite number, as in %s=10", name, name)
		}
		*value = v
	}
	t.Flags |= flag
	return nil
}

func (t Tag) check() error {
	for _, pair := range [...]Flags{Smooth | Snap, Owner | Server, Server | Predict, Press | Hold, Owner | Rides, Server | Rides} {
		if t.Flags&pair == pair {
			return fmt.Errorf("tags %s contradict each other: keep one", pair)
		}
	}
	switch {
	case t.Has(Static) && t.Flags != Static:
		return errors.New("a field tagged - is not state: remove its other tags")
	case t.Has(Step) && t.Step < 1e-30:
		return errors.New("step must be above zero: remove it to send the exact value")
	case t.Has(Wrap) && t.Wrap <= 0:
		return errors.New("wrap must be above zero: give a full turn, as in wrap=360")
	case t.Has(Min) && t.Has(Max) && t.Min > t.Max:
		return errors.New("min is above max: swap them")
	}
	return nil
}

// Within returns t as it applies inside something tagged outer.
func (t Tag) Within(outer Tag) Tag {
	for _, rivals := range [...]Flags{Smooth | Snap, Press | Hold} {
		if t.Has(rivals) {
			outer.Flags &^= rivals
		}
	}
	t.inheritedStep = !t.Has(Step) && outer.Has(Step)
	for _, f := range [...]Flags{Step, Min, Max, Wrap} {
		if !t.Has(f) {
			*t.value(f) = *outer.value(f)
		}
	}
	t.Flags, t.Carrier = t.Flags|outer.Flags, cmp.Or(t.Carrier, outer.Carrier)
	return t
}

// OnInteger returns t as it applies to an integer. A fractional step of a struct around that is meant for the floats beside it.
func (t Tag) OnInteger() Tag {
	if t.inheritedStep && t.Step != math.Trunc(t.Step) {
		t.Flags, t.Step = t.Flags&^Step, 0
	}
	return t
}
