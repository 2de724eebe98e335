#include "go_asm.h"
#include "textflag.h"

#define SYS_clone 220
#define SYS_exit 93

// func cloneAndPerform(flags uintptr, pidfd *int32, first *step) int
TEXT ·cloneAndPerform(SB), NOSPLIT|NOFRAME, $0-32
	MOVD flags+0(FP), R0
	MOVD ZR, R1
	MOVD pidfd+8(FP), R2
	MOVD ZR, R3
	MOVD ZR, R4
	MOVD first+16(FP), R9
	MOVD $SYS_clone, R8
	SVC
	CBZ  R0, perform
	MOVD R0, ret+24(FP)
	RET

// The child. The stack is still its parent's, so it must not touch it.
perform:
	MOVD step_trap(R9), R8
	MOVD (step_args+0)(R9), R0
	MOVD (step_args+8)(R9), R1
	MOVD (step_args+16)(R9), R2
	MOVD (step_args+24)(R9), R3
	MOVD (step_args+32)(R9), R4
	MOVD (step_args+40)(R9), R5
	SVC
	DMB  $0xb // ISH: read the next step only after this one, which may have been the gate
	MOVD R0, step_result(R9)
	ADD  $step__size, R9
	TBZ  $63, R0, perform

fail:
	MOVD $127, R0
	MOVD $SYS_exit, R8
	SVC
	B    fail
