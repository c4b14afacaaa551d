package query

import "slices"

// inHex reports whether l can occur in the spaced hex that a binary part is
// shown as. If so, stored holds the bytes that l spells out in full: none for
// "c", and 01 for "0 01 2".
func (l literal) inHex() (stored literal, possible bool) {
	firstSpace := slices.IndexFunc(l, func(c char) bool { return c.isByte(' ') })
	phase := 0 // of l[0] in the cycle of high digit, low digit, space
	if firstSpace >= 0 {
		phase = 2 - firstSpace%3
	}
	for k := range l {
		switch place := (phase + k) % 3; {
		case place == 2:
			if !l[k].isByte(' ') {
				return nil, false
			}
		case l[k].shownDigit() < 0:
			return nil, false
		case place == 1 && k > 0:
			stored = append(stored, byteChar(byte(l[k-1].shownDigit()<<4|l[k].shownDigit())))
		}
	}
	return stored, true
}

// shownDigit returns the value of c as a lower-case hex digit, or -1.
func (c *char) shownDigit() int {
	for value, digit := range []byte("0123456789abcdef") {
		if c.isByte(digit) {
			return value
		}
	}
	return -1
}

// restoreHex turns spans of spaced hex into spans of the bytes that it shows.
// One that covers only a space becomes empty.
func restoreHex(spans []Span) {
	for i, s := range spans {
		spans[i] = Span{(s.From + 1) / 3, (s.To + 2) / 3}
	}
}
