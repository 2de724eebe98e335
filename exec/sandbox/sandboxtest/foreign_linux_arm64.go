package sandboxtest

import "errors"

func foreignCall() error { return errors.New("a 64-bit program cannot make 32-bit calls on arm64") }
