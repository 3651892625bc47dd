package flow

// Work is counted in steps, so that it is the same on every machine. One step passes a set
// along an edge, or looks at one value. What takes memory costs more, about a step for
// every eight bytes, so a limit on steps bounds memory as well as time.
const (
	entrySteps      = 4  // for an entry in a map
	allocationSteps = 12 // for a cell, a value, a set or a frame
	scanPerStep     = 8  // the elements of a slice that are compared in one step
)

// A meter counts work, and which package it is done for.
type meter struct {
	spent, limit int
	payer        *account
}

// An account is a package's share of the work.
type account struct {
	path    string
	spent   int
	skipped bool // its functions are not followed
}

func (m *meter) charge(steps int) {
	m.spent += steps
	m.payer.spent += steps
}

func (m *meter) exhausted() bool { return m.spent > m.limit }

// remember returns known[key], which it computes the first time.
func remember[K comparable, V any](m *meter, known map[K]V, key K, compute func() V) V {
	v, ok := known[key]
	if !ok {
		m.charge(entrySteps)
		v = compute()
		known[key] = v
	}
	return v
}
