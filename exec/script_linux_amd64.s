#include "go_asm.h"
#include "textflag.h"

#define SYS_clone 56
#define SYS_exit 60

// func cloneAndPerform(flags uintptr, pidfd *int32, first *step) int
TEXT ·cloneAndPerform(SB), NOSPLIT|NOFRAME, $0-32
	MOVQ  flags+0(FP), DI
	XORL  SI, SI
	MOVQ  pidfd+8(FP), DX
	XORL  R10, R10
	XORL  R8, R8
	MOVQ  first+16(FP), R12
	MOVL  $SYS_clone, AX
	SYSCALL
	TESTQ AX, AX
	JEQ   perform
	MOVQ  AX, ret+24(FP)
	RET

// The child. The stack is still its parent's, so it must not touch it.
perform:
	MOVQ  step_trap(R12), AX
	MOVQ  (step_args+0)(R12), DI
	MOVQ  (step_args+8)(R12), SI
	MOVQ  (step_args+16)(R12), DX
	MOVQ  (step_args+24)(R12), R10
	MOVQ  (step_args+32)(R12), R8
	MOVQ  (step_args+40)(R12), R9
	SYSCALL
	MOVQ  AX, step_result(R12)
	ADDQ  $step__size, R12
	TESTQ AX, AX
	JPL   perform

fail:
	MOVL $127, DI
	MOVL $SYS_exit, AX
	SYSCALL
	JMP  fail
