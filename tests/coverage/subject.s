# Code that compilers do not write. Each run of data would decode as instructions.
        .text
.macro entry name
        .globl \name
        .type \name, @function
\name:  .cfi_startproc
.endm
.macro data name
        .globl \name
\name:
.L\name:
        .byte 0x90, 0x74, 0x01, 0xc3
.endm

entry data_after_jump
        test %edi, %edi
        jz 1f
        jmp 2f
data bytes_after_jump
1:      inc %edi
2:      mov .Lbytes_after_jump(%rip), %eax
        add %edi, %eax
        ret
        .cfi_endproc

# Goes back to its caller's caller.
entry never_returns_here
.Lnever_returns_here:
        add $8, %rsp
        mov %edi, %eax
        ret
        .cfi_endproc

entry data_read_after_call
        test %edi, %edi
        jnz 1f
        call .Lnever_returns_here
data bytes_read_after_call
1:      mov .Lbytes_read_after_call(%rip), %eax
        ret
        .cfi_endproc

entry data_pushed_by_call
        call 1f
data bytes_pushed_by_call
1:      pop %rax
        mov (%rax), %eax
        ret
        .cfi_endproc

entry data_after_abort
        push %rax
        call *abort@GOTPCREL(%rip)
data bytes_after_abort
        .cfi_endproc

entry data_after_own_abort
        push %rax
        call .Lown_abort
data bytes_after_own_abort
        .cfi_endproc

entry own_abort
.Lown_abort:
        push %rax
        call abort@PLT
data bytes_after_stub
        .cfi_endproc

entry data_after_function
        mov %edi, %eax
        cmp $-1, %edi
        je 1f
        ret
1:      .cfi_endproc
data bytes_after_function

# The branch leads into the middle of the instruction after it.
entry skips_lock_prefix
        mov %edi, -4(%rsp)
        test $1, %edi
        jz 1f
        lock
1:      incl -4(%rsp)
        mov -4(%rsp), %eax
        ret
        .cfi_endproc

# The check allows three entries, and the word after the second leads into the middle of an instruction.
entry overstated_table
        and $1, %edi
        cmp $2, %edi
        ja 1f
        lea .Ltable(%rip), %rdx
        movslq (%rdx,%rdi,4), %rax
        add %rdx, %rax
        jmp *%rax
1:      mov $0x11223344, %eax
        ret
2:      mov $0x55667788, %eax
        ret
        .cfi_endproc
        .section .rodata
        .balign 4
.Ltable: .long 1b - .Ltable, 2b - .Ltable, 1b + 1 - .Ltable
        .text

entry calls_without_unwind_entry
        call 1f
        inc %eax
        ret
        .cfi_endproc
1:      mov %edi, %eax
        test $1, %edi
        jz 2f
        neg %eax
2:      ret

entry own_breakpoints
        int3
        test %edi, %edi
        jz 1f
        int3
1:      lea 1(%rdi), %eax
        ret
        .cfi_endproc

        .section .note.GNU-stack, "", @progbits
