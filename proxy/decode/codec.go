package decode

// codec turns bytes of one format, or of one schema, into text. It is safe for
// concurrent use.
type codec interface {
	// write decodes all of data, or says why not without quoting any of it.
	write(w *writer, data []byte) error
	// fits is a quick check that write would find data well formed, and keep to
	// its shape. It may wrongly say no.
	fits(data []byte) bool
	// shape describes the text that write can make up.
	shape() *shape
}
