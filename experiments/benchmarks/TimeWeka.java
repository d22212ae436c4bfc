import java.util.Arrays;
import weka.classifiers.Classifier;
import weka.core.Instances;
import weka.core.converters.ConverterUtils.DataSource;

/** Prints the median seconds that a Weka classifier takes to build, in a warm JVM. */
public class TimeWeka {
    public static void main(String[] args) throws Exception {
        Instances data = DataSource.read(args[1]);
        data.setClassIndex(data.numAttributes() - 1);
        double[] seconds = new double[3];
        long warmUntil = System.nanoTime() + 1_000_000_000L;
        do {
            Classifier.forName(args[0], null).buildClassifier(data);
        } while (System.nanoTime() < warmUntil);
        for (int i = 0; i < seconds.length; i++) {
            long start = System.nanoTime();
            Classifier.forName(args[0], null).buildClassifier(data);
            seconds[i] = (System.nanoTime() - start) / 1e9;
        }
        Arrays.sort(seconds);
        System.out.println(seconds[1]);
    }
}
