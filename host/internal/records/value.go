package records

import (
	"encoding/binary"
	"errors"
	"fmt"

	"github.com/zeebo/xxh3"

	"github.com/entrain/entrain/internal/format/stored"
	"github.com/entrain/entrain/internal/schema"
)

const sumBytes = 8

// Pack returns a profile as records hold it: the game's name, the profile's shape and value,
// and a checksum. data is as the plan encodes it, and nil stays nil.
func Pack(plan *schema.Plan, data []byte) []byte {
	if data == nil {
		return nil
	}
	return withSum(stored.AppendProfile(stored.AppendBlob(nil, plan.Name), plan.Profile, data))
}

func withSum(b []byte) []byte { return binary.LittleEndian.AppendUint64(b, xxh3.Hash(b)) }

// Unpack undoes Pack, for any version of the game. Its error matches ErrDamaged.
func Unpack(plan *schema.Plan, value []byte) ([]byte, error) {
	data, _, err := unpack(plan, value)
	return data, err
}

// Drops reports whether a value has fields or elements that Unpack would leave out.
func Drops(plan *schema.Plan, value []byte) bool {
	_, dropped, _ := unpack(plan, value)
	return dropped
}

func unpack(plan *schema.Plan, value []byte) (data []byte, dropped bool, err error) {
	if value == nil {
		return nil, false, nil
	}
	end := len(value) - sumBytes
	if end < 0 || xxh3.Hash(value[:end]) != binary.LittleEndian.Uint64(value[end:]) {
		return nil, false, fmt.Errorf("%w: its checksum is wrong", ErrDamaged)
	}
	r := stored.NewReader(value[:end])
	switch game := r.Text(); {
	case game != plan.Name:
		err = fmt.Errorf("it is of the game %q, not %q", game, plan.Name)
	case plan.Profile == nil:
		err = errors.New("the game has no Profile")
	default:
		data, dropped, err = r.Profile(plan.Profile)
	}
	if err == nil && !r.Done() {
		err = stored.ErrMalformed
	}
	if err != nil {
		return nil, false, fmt.Errorf("%w: %w", ErrDamaged, err)
	}
	return data, dropped, nil
}
