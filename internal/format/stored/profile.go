package stored

import "github.com/entrain/entrain/internal/schema"

func profileShape(plan *schema.Profile) *Shape { return new(Shape).add(plan.Layout).locate("Profile") }

// AppendProfile appends a profile's shape and value. data is as the plan encodes it.
func AppendProfile(b []byte, plan *schema.Profile, data []byte) []byte {
	s := profileShape(plan)
	value, _ := plan.Decode(data)
	return s.AppendValue(s.Append(b), value)
}

// ProfileJSON returns a profile as JSON does a world. data is as the plan encodes it.
func ProfileJSON(plan *schema.Profile, data []byte) []byte {
	value, _ := plan.Decode(data)
	return profileShape(plan).json(nil, nil, value)
}

// Profile undoes AppendProfile, for any version of the game. Fields are matched as by ReadWorld,
// and it reports whether any field or element was dropped.
func (r *Reader) Profile(plan *schema.Profile) (data []byte, dropped bool, err error) {
	value, d := plan.New(), newDecoder(Source{Reader: r, Shape: r.Shape()})
	if err := d.read(profileShape(plan), value); err != nil {
		return nil, false, err
	}
	return plan.Encode(value), d.dropped, nil
}
