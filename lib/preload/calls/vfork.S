/*
 * vfork returns twice on one stack, so no C function can stand between it and its caller. This one
 * asks forks.c what to run, and jumps there.
 */
#if defined(__x86_64__) || defined(__aarch64__)
	.text
	.globl vfork
	.type vfork, %function
vfork:
	.cfi_startproc
#ifdef __x86_64__
	endbr64
	sub $8, %rsp
	.cfi_adjust_cfa_offset 8
	call forks_choose_vfork
	add $8, %rsp
	.cfi_adjust_cfa_offset -8
	jmp *%rax
#else
	stp x29, x30, [sp, -16]!
	bl forks_choose_vfork
	ldp x29, x30, [sp], 16
	mov x16, x0
	br x16
#endif
	.cfi_endproc
	.size vfork, . - vfork
#endif

	.section .note.GNU-stack, "", %progbits
