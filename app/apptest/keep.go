package apptest

// Download is a file that a page saved.
type Download struct {
	Name, MIME string
	Data       []byte
}

// Download implements page.Browser.
func (t *Tab) Download(name, mime string, data []byte) {
	t.Downloads = append(t.Downloads, Download{name, mime, data})
}

// Stored implements page.Browser.
func (t *Tab) Stored(name string) string { return t.Storage[name] }

// Store implements page.Browser.
func (t *Tab) Store(name, value string) { t.Storage[name] = value }
