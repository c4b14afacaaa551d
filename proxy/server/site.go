package server

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"net/http"
	"sync"

	"github.com/klauspost/compress/gzhttp"

	"kafseek/proxy/access"
	"kafseek/shared/wire"
)

const contentPolicy = "default-src 'none'; script-src 'self' 'wasm-unsafe-eval'; style-src 'self'; img-src 'self' data:; " +
	"base-uri 'none'; form-action 'none'; frame-ancestors 'none'; connect-src 'self'"

// policyOf lets the page, and only the page, reach the identity provider for its token.
func policyOf(r *http.Request, gate access.Gate) string {
	if r.URL.Path == "/" {
		if provider := gate.Login(r.Context()).Provider; provider != nil {
			return contentPolicy + " " + wire.PolicySource(provider.TokenURL)
		}
	}
	return contentPolicy
}

// site serves the front end. Browsers keep it and ask each time whether it changed.
func site(files fs.FS, gate access.Gate) http.Handler {
	tag := sync.OnceValue(func() string { return siteTag(files) })
	serve := gzhttp.GzipHandler(http.FileServerFS(files))
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		h := w.Header()
		h.Set("Content-Security-Policy", policyOf(r, gate))
		h.Set("X-Content-Type-Options", "nosniff")
		h.Set("Referrer-Policy", "no-referrer")
		h.Set("Cache-Control", "no-cache")
		h.Set("ETag", tag())
		serve.ServeHTTP(w, r)
	})
}

// siteTag is one tag for all the files, since they change together.
func siteTag(files fs.FS) string {
	sum := sha256.New()
	entries, _ := fs.ReadDir(files, ".") // what cannot be read is not served either
	for _, entry := range entries {
		data, _ := fs.ReadFile(files, entry.Name())
		sum.Write(data)
	}
	return fmt.Sprintf(`W/"%x"`, sum.Sum(nil)[:12])
}
