package fixed_test

import (
	"fmt"

	"github.com/entrain/entrain/fixed"
)

func Example() {
	const speed = 5 * fixed.One / 2
	pos := fixed.V2(0, 0).Toward(fixed.V2(30, 40), speed)
	fmt.Println(pos)

	shot := fixed.Ray2{Origin: pos, Dir: fixed.Polar(fixed.One, 90*fixed.Degree)}
	fmt.Println(shot.HitBox(fixed.Box2{Min: fixed.V2(0, 10), Max: fixed.V2(4, 12)}))
	// Output:
	// (1.5, 2)
	// 8 true
}
