package schema

import "unicode/utf8"

// Assign makes the value at dst a deep copy of that at src. Like Unpack and Read,
// it reuses the memory of dst's slices, so dst must be a value that rules have
// never written to: they may have made its slices share memory.
func (l *Layout) Assign(dst, src Ref) { l.copyAll(dst, src, 1, nil) }

// copyAll copies n consecutive values. It takes slices from pools if there are any.
func (l *Layout) copyAll(dst, src Ref, n int, pools *pools) {
	if l.flat {
		copy(dst.bytes(uintptr(n)*l.size), src.bytes(uintptr(n)*l.size))
		return
	}
	for i := range n {
		d, s := dst.add(uintptr(i)*l.size), src.add(uintptr(i)*l.size)
		for _, f := range l.Scalars {
			store(f.Kind, d.add(f.offset).p, f.Load(s))
		}
		for _, q := range l.Seqs {
			q.copy(d, s, pools)
		}
	}
}

func (q *Seq) copy(dst, src Ref, pools *pools) {
	n := q.Len(src)
	switch {
	case q.Kind == String:
		*q.Text(dst) = *q.Text(src)
		return
	case q.Kind == Slice && pools != nil:
		pools.carve(q, q.slice(dst), n)
	default:
		q.Resize(dst, n)
	}
	q.Elem.copyAll(q.Index(dst, 0), q.Index(src, 0), n, pools)
}

// Clear makes the value at r zero.
func (l *Layout) Clear(r Ref) {
	for _, s := range l.Scalars {
		store(s.Kind, r.add(s.offset).p, 0)
	}
	for _, q := range l.Seqs {
		q.empty(r)
	}
}

// Conceal zeroes the fields at r that are hidden from the row's owner, or from others.
func (l *Layout) Conceal(r Ref, owner bool) {
	hidden := Owner | Server
	if owner {
		hidden = Server
	}
	for _, s := range l.Scalars {
		if s.Tag.Has(hidden) {
			store(s.Kind, r.add(s.offset).p, 0)
		}
	}
	for _, q := range l.Seqs {
		if q.Tag.Has(hidden) {
			q.empty(r)
		} else if q.Elem.hides {
			for i := range q.Len(r) {
				q.Elem.Conceal(q.Index(r, i), owner)
			}
		}
	}
}

func (q *Seq) empty(r Ref) {
	switch {
	case q.Kind == String:
		*q.Text(r) = ""
	case q.Kind == Slice:
		q.slice(r).len = 0
	case q.Elem.flat:
		clear(q.Index(r, 0).bytes(uintptr(q.Max) * q.Elem.size))
	default:
		for i := range q.Max {
			q.Elem.Clear(q.Index(r, i))
		}
	}
}

// Sanitize brings the value at r within its tags' bounds, with NaN as zero and
// infinities as the largest finite values, and reports whether it had to.
func (l *Layout) Sanitize(r Ref) (changed bool) {
	if l.clean {
		return false
	}
	checked := l.checked
	if l.finite(r) {
		checked = l.bounded
	}
	for _, s := range checked {
		if raw := s.Load(r); raw != s.clamp(raw) {
			s.Store(r, raw)
			changed = true
		}
	}
	for _, q := range l.Seqs {
		if q.Len(r) > q.Max {
			q.truncate(r)
			changed = true
		}
		if q.Elem.clean {
			continue
		}
		for i := range q.Len(r) {
			changed = q.Elem.Sanitize(q.Index(r, i)) || changed
		}
	}
	return changed
}

// finite reports whether no scalar is NaN or infinite. Those have the greatest exponent, so adding 1 to it carries into the sign.
func (l *Layout) finite(r Ref) bool {
	var narrow uint32
	var wide uint64
	for _, offset := range l.floats32 {
		narrow |= *At[uint32](r.add(offset))&inf32 + 1<<23
	}
	for _, offset := range l.floats64 {
		wide |= *At[uint64](r.add(offset))&inf64 + 1<<52
	}
	return int32(narrow) >= 0 && int64(wide) >= 0
}

func (q *Seq) truncate(r Ref) {
	if q.Kind == Slice {
		q.slice(r).len = q.Max
		return
	}
	text, n := q.Text(r), q.Max
	for n > 0 && n > q.Max-utf8.UTFMax+1 && !utf8.RuneStart((*text)[n]) {
		n--
	}
	*text = (*text)[:n]
}
