// Package physics is 2D rigid-body physics whose whole state is rows of the world. So rollback, prediction,
// late joins, saves and replays work on it as on any other state, and it gives the same bits on every processor.
//
// Put a [Space] in the world, add bodies to it, and call [Step] once in each tick:
//
//	type World struct{ Space physics.Space }
//
//	ball, err := w.Space.Add(physics.Body{Pos: physics.V(0, 5)}, physics.Circle(0.5))
//	report, err := physics.Step(&w.Space, t)
//
// Units are meters, kilograms, seconds and radians, and Y is up. Moving shapes work best from 0.1 m to 10 m across.
// For 3D, see package physics3d. docs/physics.md is the manual.
package physics
