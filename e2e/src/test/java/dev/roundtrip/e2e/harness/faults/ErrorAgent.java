package dev.roundtrip.e2e.harness.faults;

import java.lang.classfile.ClassFile;
import java.lang.classfile.ClassTransform;
import java.lang.classfile.CodeBuilder;
import java.lang.classfile.CodeElement;
import java.lang.classfile.CodeTransform;
import java.lang.constant.ClassDesc;
import java.lang.constant.ConstantDescs;
import java.lang.constant.MethodTypeDesc;
import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.security.ProtectionDomain;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;

/** The Java agent that {@link ErrorInjector} loads into a controller. It runs there, so it may use nothing but the JDK. */
public final class ErrorAgent {
    static final String HANG = "hang";

    private record Rule(String error, AtomicInteger left) {}

    /** By {@code class#method#thread}. */
    private static final Map<String, Rule> RULES = new ConcurrentHashMap<>();

    private static final Set<String> SITES = ConcurrentHashMap.newKeySet();

    private ErrorAgent() {}

    /** @param instruction {@code class#method#thread#error#times} */
    public static void agentmain(String instruction, Instrumentation jvm) throws Exception {
        String[] parts = instruction.split("#", -1);
        Class<?> target = Class.forName(parts[0], false, ClassLoader.getSystemClassLoader());
        if (Stream.of(target.getDeclaredMethods())
                .noneMatch(method -> method.getName().equals(parts[1]))) {
            throw new NoSuchMethodException(instruction);
        }
        if (SITES.add(parts[0] + "#" + parts[1])) {
            jvm.addTransformer(new Transformer(target, parts[1]), true);
            jvm.retransformClasses(target);
        }
        RULES.put(
                String.join("#", parts[0], parts[1], parts[2]),
                new Rule(parts[3], new AtomicInteger(Integer.parseInt(parts[4]))));
    }

    /** Called at the start of each instrumented method. */
    public static void reached(String site) throws Throwable {
        String key = site + "#" + Thread.currentThread().getName();
        Rule rule = RULES.get(key);
        if (rule == null || rule.left().getAndUpdate(left -> Math.max(0, left - 1)) == 0) {
            return;
        }
        if (!rule.error().equals(HANG)) {
            throw Class.forName(rule.error())
                    .asSubclass(Throwable.class)
                    .getConstructor()
                    .newInstance();
        }
        while (rule.equals(RULES.get(key))) {
            LockSupport.parkNanos(100_000_000);
        }
    }

    private record Transformer(Class<?> target, String method) implements ClassFileTransformer {
        @Override
        public byte[] transform(ClassLoader loader, String name, Class<?> known, ProtectionDomain domain, byte[] code) {
            if (!target.equals(known)) {
                return null;
            }
            return ClassFile.of()
                    .transformClass(
                            ClassFile.of().parse(code),
                            ClassTransform.transformingMethodBodies(
                                    each -> each.methodName().equalsString(method),
                                    new Prologue(target.getName() + "#" + method)));
        }
    }

    private record Prologue(String site) implements CodeTransform {
        @Override
        public void atStart(CodeBuilder code) {
            code.loadConstant(site)
                    .invokestatic(
                            ClassDesc.of(ErrorAgent.class.getName()),
                            "reached",
                            MethodTypeDesc.of(ConstantDescs.CD_void, ConstantDescs.CD_String));
        }

        @Override
        public void accept(CodeBuilder code, CodeElement element) {
            code.with(element);
        }
    }
}
