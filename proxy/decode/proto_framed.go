package decode

import (
	"errors"
	"io/fs"
	"slices"

	"google.golang.org/protobuf/types/descriptorpb"

	"kafseek/proxy/decode/registry"
	"kafseek/shared/record"
)

var errNoSuchMessage = errors.New("it names a message that the schema does not have")

// framedProtoCodec reads what follows the schema id: the path to a message in
// the schema's file, then that message.
type framedProtoCodec struct {
	top     []*protoMessage
	schemas map[*protoMessage]*record.Schema
	made    *shape
}

func compileProto(s *registry.Schema, local *protoTypes) (codec, error) {
	const rootName = "registered schema"
	types := newProtoTypes(local)
	top, err := types.compile(func(name string) (*descriptorpb.FileDescriptorProto, error) {
		if name == rootName {
			return parseRegisteredProto(name, s.Text)
		}
		for _, i := range slices.Backward(s.Imports) { // the version that the root pins comes last
			if i.Name == name {
				return parseRegisteredProto(name, i.Text)
			}
		}
		return nil, &fs.PathError{Op: "import", Path: name, Err: fs.ErrNotExist}
	}, rootName)
	if err != nil {
		return nil, err
	}
	c := &framedProtoCodec{top: top, schemas: map[*protoMessage]*record.Schema{}}
	c.made = protoShape(c.top...)
	for name, m := range types.messages {
		c.schemas[m] = &record.Schema{ID: s.ID, Name: name}
	}
	return c, nil
}

func (c *framedProtoCodec) shape() *shape { return c.made }

func (c *framedProtoCodec) fits(data []byte) bool {
	m, payload := c.message(data)
	return m != nil && m.fits(payload, 0)
}

func (c *framedProtoCodec) write(w *writer, data []byte) error {
	m, payload := c.message(data)
	if m == nil {
		return errNoSuchMessage
	}
	w.format, w.schema = record.Protobuf, c.schemas[m]
	return m.write(w, []protoValue{{data: payload}}, 0)
}

// message follows the path. Clients differ on whether a map's hidden entry type
// counts among nested messages, so where that matters the bytes decide.
func (c *framedProtoCodec) message(data []byte) (m *protoMessage, payload []byte) {
	var room [4]int64
	path, payload, ok := cutMessagePath(room[:0], data)
	if !ok {
		return nil, nil
	}
	m, other := follow(c.top, path, true), follow(c.top, path, false)
	if m == nil || m.mapEntry || other != nil && other != m && !m.fits(payload, 0) && other.fits(payload, 0) {
		return other, payload
	}
	return m, payload
}

func follow(messages []*protoMessage, path []int64, countEntries bool) (m *protoMessage) {
	for _, index := range path {
		at := slices.IndexFunc(messages, func(m *protoMessage) bool {
			if countEntries || !m.mapEntry {
				index--
			}
			return index == -1
		})
		if at < 0 {
			return nil
		}
		m, messages = messages[at], messages[at].nested
	}
	return m
}

// cutMessagePath reads a count and that many indexes, as zigzag varints. A count
// of zero is short for the first message.
func cutMessagePath(path []int64, data []byte) (_ []int64, payload []byte, ok bool) {
	r := avroReader{rest: data}
	count, ok := r.choice(maxDepth)
	if ok && count == 0 {
		return append(path, 0), r.rest, true
	}
	for ; ok && count > 0; count-- {
		var index int64
		index, ok = r.choice(maxProtoValues)
		path = append(path, index)
	}
	return path, r.rest, ok
}
