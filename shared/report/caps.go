package report

import (
	"kafseek/shared/amount"
	"kafseek/shared/wire"
)

var capNames = map[wire.Stop]string{
	wire.StopLimit:   "hit limit",
	wire.StopScanCap: "scan cap",
	wire.StopByteCap: "byte cap",
	wire.StopTimeout: "time limit",
}

// loweredNotes names each cap that the server lowered, and what it became.
func loweredNotes(s *wire.Summary) (notes []Note) {
	applied := map[wire.Stop]string{
		wire.StopLimit:   amount.Plural(s.Caps.Limit, "hit"),
		wire.StopScanCap: amount.Plural(s.Caps.ScanCap, "record"),
		wire.StopByteCap: amount.Size(s.Caps.ByteCap),
		wire.StopTimeout: amount.Duration(s.Caps.Timeout()),
	}
	for _, lowered := range s.Lowered {
		if name, ok := capNames[lowered]; ok {
			notes = append(notes, Note{Text: "The " + name + " was lowered to " + applied[lowered] + ", the most that this server allows."})
		}
	}
	return notes
}
