package packaging_test

import (
	"fmt"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// nginxMain stands in for the system's nginx.conf, and keeps every file in the prefix.
const nginxMain = `
daemon off;
master_process off;
pid nginx.pid;
events {}
http {
	types { text/html html; text/css css; application/javascript js; application/json json; image/svg+xml svg; }
	access_log off;
	client_body_temp_path tmp; proxy_temp_path tmp; fastcgi_temp_path tmp; uwsgi_temp_path tmp; scgi_temp_path tmp;
	%s
}`

// portal runs the example, changing only its two addresses and its folder, and gives its origin.
func portal(t *testing.T, behind *proxy) string {
	free, err := net.Listen("tcp", anyPort)
	require.NoError(t, err)
	address, dir := free.Addr().String(), t.TempDir()
	require.NoError(t, os.MkdirAll(filepath.Join(dir, "www/tools"), 0o755))
	require.NoError(t, os.Symlink(filepath.Join(repo, "dist/site"), filepath.Join(dir, "www/tools/kafka")))
	example := read(t, repo, "deploy/nginx/kafseek.conf")
	for old, ours := range map[string]string{
		"listen 80;":             "listen " + address + ";",
		"root /srv/www;":         "root www;",
		"http://127.0.0.1:8080/": behind.url,
	} {
		require.Contains(t, example, old)
		example = strings.ReplaceAll(example, old, ours)
	}
	require.NoError(t, os.WriteFile(filepath.Join(dir, "nginx.conf"), fmt.Appendf(nil, nginxMain, example), 0o644))
	require.NoError(t, free.Close())
	background(t, elsewhere(t, tool(t, "nginx"), "-p", dir, "-c", "nginx.conf", "-e", "stderr"))
	require.Eventually(t, func() bool {
		conn, err := net.Dial("tcp", address)
		return err == nil && conn.Close() == nil
	}, patience, 20*time.Millisecond)
	return "http://" + address
}

func TestNginxServesThePortalAndItsSocketUnderASubPath(t *testing.T) {
	t.Parallel()
	origin := portal(t, demo(t, program, "--allow-host", "portal.example.com"))
	site := origin + "/tools/kafka/"
	servesSite(t, site)
	page := get(t, strings.TrimSuffix(site, "/"))
	assert.Contains(t, page.body, "<title>Kafseek")
	assert.Contains(t, page.header.Get("Content-Security-Policy"), "frame-ancestors 'none'")
	assert.Equal(t, http.StatusNotFound, get(t, site+"metrics").status)

	findsAnOrder(t, site, http.Header{"Origin": {origin}})
	findsAnOrder(t, site, http.Header{"Origin": {"https://portal.example.com"}, "Host": {"portal.example.com"}})
	_, err := dial(site, http.Header{"Origin": {"https://other.example.com"}})
	assert.ErrorContains(t, err, "bad handshake")
}
