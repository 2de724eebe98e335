#include "textflag.h"

// func getpid32() int32 makes the system call as a 32-bit program would.
TEXT ·getpid32(SB), NOSPLIT, $0-4
	MOVL $20, AX
	INT  $0x80
	MOVL AX, ret+0(FP)
	RET
