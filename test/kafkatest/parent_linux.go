package kafkatest

import (
	"os/exec"
	"syscall"
)

// dieWithParent has the kernel kill the child when this process ends, since a
// test that times out or is interrupted runs no clean-up.
func dieWithParent(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
}
