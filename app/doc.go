// Command app is Kafseek's browser program. It runs only as js/wasm.
package main
