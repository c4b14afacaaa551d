package decode

import (
	"bytes"
	"context"
	"maps"
	"strings"
	"sync/atomic"
	"unicode/utf8"

	"kafseek/shared/record"
)

// maxProofs bounds a Screen's memory on a topic with very many schemas.
const maxProofs = 256

// Screen tells a search which encoded parts its raw pre-check speaks for. It is
// safe for concurrent use.
type Screen struct {
	topic    *Topic
	literals []string // folded
	tails    []escapeTail
	unframed [2]proof // of each side's own codec, or of guessed MessagePack
	byID     [2]atomic.Pointer[map[int32]proof]
}

// proof is the verdict on one codec.
type proof struct {
	codec   codec // nil if it can make up a literal
	escapes bool
}

// Screen makes the screen for a query of which every hit holds one of the
// literals, in any letter case. With no literals, it vouches only for plain parts.
func (t *Topic) Screen(literals []string) *Screen {
	s := &Screen{topic: t}
	for _, l := range literals {
		s.literals = append(s.literals, fold(l))
	}
	s.tails = escapeTails(s.literals)
	for side := range t.sides {
		s.byID[side].Store(&map[int32]proof{})
		if r := &t.sides[side]; r.auto() {
			s.unframed[side] = s.prove(guessedMsgpack)
		} else if r.codec != nil {
			s.unframed[side] = s.prove(r.codec)
		}
	}
	return s
}

func (s *Screen) prove(c codec) proof {
	if shape := c.shape(); len(s.literals) > 0 && shape.copiesOnly(s.literals) {
		return proof{c, !shape.asIs}
	}
	return proof{}
}

// RawSuffices reports whether the part's decoded text can hold one of the
// literals only where its stored bytes hold it too, so that a record which the
// raw pre-check rejects need not be decoded. It is false for a part that Decode
// would find malformed or has no schema for, so that those are counted.
func (s *Screen) RawSuffices(ctx context.Context, side Side, data []byte) bool {
	if s.topic.Plain(side, data) {
		return true
	}
	r, p := &s.topic.sides[side], s.unframed[side]
	switch id, framed := record.SchemaID(data); {
	case r.codec != nil:
	case framed:
		var known bool
		if p, known = (*s.byID[side].Load())[id]; !known {
			p = s.proveSchema(ctx, side, id)
		}
		data = data[frameBytes:]
	case r.auto() && !startsMsgpackContainer(data[0]):
		return true
	}
	return p.codec != nil && p.codec.fits(data) && (!p.escapes || !s.mayStartInEscape(data))
}

// proveSchema replaces the map, so that readers need no lock. A proof that is
// lost to a race is made again.
func (s *Screen) proveSchema(ctx context.Context, side Side, id int32) proof {
	schema, err := s.topic.sides[side].schema(ctx, id)
	if err != nil {
		return proof{}
	}
	proofs := map[int32]proof{id: s.prove(schema.codec)}
	if old := *s.byID[side].Load(); len(old) < maxProofs {
		maps.Copy(proofs, old)
	}
	s.byID[side].Store(&proofs)
	return proofs[id]
}

// escapeTail is a way for a literal to start inside an escape: a stored line
// feed before "eedle" is written \needle, which holds "needle".
type escapeTail struct {
	control byte
	rests   []string // of the literals, after the escape
}

func escapeTails(literals []string) (tails []escapeTail) {
	for control, escape := range escapes[:' '] {
		tail := escapeTail{control: byte(control)}
		for end := fold(escape)[1:]; end != ""; end = end[1:] {
			for _, l := range literals {
				if rest, found := strings.CutPrefix(l, end); found {
					tail.rests = append(tail.rests, rest)
				}
			}
		}
		if tail.rests != nil {
			tails = append(tails, tail)
		}
	}
	return tails
}

func (s *Screen) mayStartInEscape(data []byte) bool {
	for _, tail := range s.tails {
		for _, after, found := bytes.Cut(data, []byte{tail.control}); found; _, after, found = bytes.Cut(after, []byte{tail.control}) {
			for _, rest := range tail.rests {
				if mayStartWith(after, rest) {
					return true
				}
			}
		}
	}
	return false
}

func mayStartWith(data []byte, folded string) bool {
	for _, want := range folded {
		got, width := utf8.DecodeRune(data)
		if width == 0 || foldRune(got) != want {
			return false
		}
		data = data[width:]
	}
	return true
}
