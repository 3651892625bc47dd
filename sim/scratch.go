package sim

// A Scratch is the working memory of one copy of the world, such as a buffer or a
// spatial index. It is a field of the world, or of a struct in it, and has no tag.
// The zero value is ready to use. Do not copy one.
//
// T may hold anything, also pointers and maps. It is not state: it is never copied,
// hashed, compared, sent or saved, and is in no binding or fingerprint. Package
// encoding/json writes an exported Scratch as {}.
//
// Results must not depend on what it holds when a step begins. It may then be new, or
// hold what any earlier step left: it is not cleared when the engine overwrites the world,
// as in a rollback, or loads a level. So reset a buffer before use, and check a cache against the state.
// gametest.CheckDeterminism tests that. What Prepare leaves in one is dropped.
//
// It may be used in a client's view, and in the world that [Tick.Seen] returns.
type Scratch[T any] struct{ value *T }

// Get returns the memory, which is a zero T on first use. The pointer holds until
// the step ends, or in a view until the next update.
func (s *Scratch[T]) Get() *T {
	if s.value == nil {
		s.value = new(T)
	}
	return s.value
}
