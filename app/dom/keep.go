//go:build js

package dom

import (
	"syscall/js"
	"time"
)

const storagePrefix = "kafseek."

// downloadTime is how long the browser has to start reading a download.
const downloadTime = time.Minute

// Download implements page.Browser.
func (t *Tab) Download(name, mime string, data []byte) {
	bytes := window.Get("Uint8Array").New(len(data))
	js.CopyBytesToJS(bytes, data)
	url := window.Get("URL").Call("createObjectURL", window.Get("Blob").New([]any{bytes}, map[string]any{"type": mime}))
	link := document.Call("createElement", "a")
	link.Set("href", url)
	link.Set("download", name)
	link.Call("click")
	timeout(downloadTime, func() { window.Get("URL").Call("revokeObjectURL", url) })
}

// Stored implements page.Browser.
func (t *Tab) Stored(name string) (value string) {
	_ = try(func() {
		if item := storage().Call("getItem", storagePrefix+name); !item.IsNull() {
			value = item.String()
		}
	})
	return value
}

// Store implements page.Browser. With storage turned off or full, nothing is kept.
func (t *Tab) Store(name, value string) {
	_ = try(func() { storage().Call("setItem", storagePrefix+name, value) })
}

// storage goes through a call, since an exception from reading a property cannot be recovered.
func storage() js.Value { return window.Get("Reflect").Call("get", window, "localStorage") }
