// Package scenarios holds whole-match tests. Most restate a fault that users of
// netcode libraries have met in the field, and all run the real server and client on
// the virtual clock.
package scenarios
