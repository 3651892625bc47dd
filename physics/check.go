package physics

import (
	"fmt"
	"math"
)

// maxMagnitude bounds every number of a Space, so that no product overflows and positions are exact to a micrometer.
const maxMagnitude = 1e9

// A checker keeps the first fault among the fields that it is shown.
type checker struct{ err error }

func (c *checker) number(name string, v float64) {
	if !(math.Abs(v) <= maxMagnitude) {
		c.outOfRange(name, v, -maxMagnitude)
	}
}

func (c *checker) amount(name string, v float64) {
	if !(v >= 0 && v <= maxMagnitude) {
		c.outOfRange(name, v, 0)
	}
}

func (c *checker) vector(name string, v Vec2) {
	if !(math.Abs(v.X) <= maxMagnitude && math.Abs(v.Y) <= maxMagnitude) {
		c.outOfRange(name, v, -maxMagnitude)
	}
}

func (c *checker) outOfRange(name string, v any, least float64) {
	c.fail("%s is %v: use numbers from %g to %g", name, v, least, maxMagnitude)
}

func (c *checker) fail(format string, args ...any) {
	if c.err == nil {
		c.err = fmt.Errorf(format, args...)
	}
}
