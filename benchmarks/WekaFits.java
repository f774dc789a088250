import java.io.BufferedReader;
import java.io.FileReader;
import java.io.InputStreamReader;
import weka.classifiers.Classifier;
import weka.core.Instances;

/** Loads a table and warms up. Then each line "fit" fits again, and any other prints the answers. */
public class WekaFits {
    public static void main(String[] arguments) throws Exception {
        Instances table = new Instances(new FileReader(arguments[1]));
        table.setClassIndex(table.numAttributes() - 1);
        Classifier learner = Classifier.forName("weka.classifiers.trees." + arguments[0], null);
        long end = System.nanoTime() + 3_000_000_000L;
        do {
            learner.buildClassifier(table);
        } while (System.nanoTime() < end);
        BufferedReader orders = new BufferedReader(new InputStreamReader(System.in));
        for (String order; (order = orders.readLine()) != null; ) {
            StringBuilder answers = new StringBuilder();
            if (order.equals("fit")) {
                learner.buildClassifier(table);
            } else {
                for (int row = 0; row < table.numInstances(); row++) {
                    answers.append((int) learner.classifyInstance(table.instance(row))).append(' ');
                }
            }
            System.out.println(answers);
        }
    }
}
