// Command app is Kafseek's browser program. It is built for js/wasm.
package main

func main() {}
