package decodetest

import (
	_ "embed"
	"encoding/hex"
	"encoding/json"
	"sync"
)

// written is the output of fixtures/write.py.
//
//go:embed fixtures/written.json
var written []byte

type fixtureFile struct {
	Schemas []Schema
	Records map[string]string // in hex
}

var fixtures = sync.OnceValue(func() (file fixtureFile) {
	if err := json.Unmarshal(written, &file); err != nil {
		panic(err)
	}
	return file
})

// FixtureSchemas lists the schemas that the fixtures were written with. Id 1 is
// the Avro schema "long".
func FixtureSchemas() []Schema { return fixtures().Schemas }

// Fixture gives the bytes that Confluent's Python client wrote for the record of
// that name in fixtures/write.py. It panics if there is none.
func Fixture(name string) []byte {
	data, err := hex.DecodeString(fixtures().Records[name])
	if err != nil || len(data) == 0 {
		panic("decodetest: no fixture " + name)
	}
	return data
}
