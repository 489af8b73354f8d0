# 41 of TabArena's 51 tables. `auto` is designed on one half, and reported on the other.
blood-transfusion-service-center:
  {half: design, openml_task: 363621, rows: 748, features: 4, metric: auc,
   target: "DonatedBloodInMarch2007", licence: "CC BY 4.0"}
diabetes:
  {half: design, openml_task: 363629, rows: 768, features: 8, metric: auc,
   target: "TestedPositiveForDiabetes", licence: "CC0: Public Domain"}
anneal:
  {half: report, openml_task: 363614, rows: 898, features: 38, metric: logloss,
   target: "classes", licence: "CC BY 4.0"}
QSAR_fish_toxicity:
  {half: report, openml_task: 363698, rows: 907, features: 6, metric: rmse,
   target: "LC50", licence: "CC BY 4.0"}
credit-g:
  {half: design, openml_task: 363626, rows: 1000, features: 20, metric: auc,
   target: "good_or_bad_customer", licence: "CC BY 4.0"}
maternal_health_risk:
  {half: design, openml_task: 363685, rows: 1014, features: 6, metric: logloss,
   target: "RiskLevel", licence: "CC BY 4.0"}
concrete_compressive_strength:
  {half: design, openml_task: 363625, rows: 1030, features: 8, metric: rmse,
   target: "ConcreteCompressiveStrength", licence: "CC BY 4.0"}
qsar-biodeg:
  {half: report, openml_task: 363696, rows: 1054, features: 41, metric: auc,
   target: "Biodegradable", licence: "CC BY 4.0"}
healthcare_insurance_expenses:
  {half: report, openml_task: 363675, rows: 1338, features: 6, metric: rmse,
   target: "charges", licence: "Database Contents License (DbCL) v1.0"}
website_phishing:
  {half: design, openml_task: 363707, rows: 1353, features: 9, metric: logloss,
   target: "WebsiteType", licence: "CC BY 4.0"}
Fitness_Club:
  {half: design, openml_task: 363671, rows: 1500, features: 6, metric: auc,
   target: "attended", licence: "Public Domain"}
airfoil_self_noise:
  {half: report, openml_task: 363612, rows: 1503, features: 5, metric: rmse,
   target: "scaled-sound-pressure", licence: "CC BY 4.0"}
Another-Dataset-on-used-Fiat-500:
  {half: report, openml_task: 363615, rows: 1538, features: 7, metric: rmse,
   target: "price", licence: "CC0: Public Domain"}
MIC:
  {half: design, openml_task: 363711, rows: 1699, features: 111, metric: logloss,
   target: "LET_IS", licence: "CC BY 4.0"}
Is-this-a-good-customer:
  {half: report, openml_task: 363682, rows: 1723, features: 13, metric: auc,
   target: "bad_client_target", licence: "CC0: Public Domain"}
Marketing_Campaign:
  {half: report, openml_task: 363684, rows: 2240, features: 25, metric: auc,
   target: "Response", licence: "Public"}
seismic-bumps:
  {half: report, openml_task: 363700, rows: 2584, features: 15, metric: auc,
   target: "HighEnergySeismicBump", licence: "CC BY 4.0"}
splice:
  {half: design, openml_task: 363702, rows: 3190, features: 60, metric: logloss,
   target: "SiteType", licence: "CC BY 4.0"}
students_dropout_and_academic_success:
  {half: report, openml_task: 363704, rows: 4424, features: 36, metric: logloss,
   target: "AcademicOutcome", licence: "CC BY 4.0"}
churn:
  {half: design, openml_task: 363623, rows: 5000, features: 19, metric: auc,
   target: "CustomerChurned", licence: "MIT License"}
polish_companies_bankruptcy:
  {half: design, openml_task: 363694, rows: 5910, features: 64, metric: auc,
   target: "company_bankrupt", licence: "CC BY 4.0"}
wine_quality:
  {half: design, openml_task: 363708, rows: 6497, features: 12, metric: rmse,
   target: "median_wine_quality", licence: "CC BY 4.0"}
coil2000_insurance_policies:
  {half: design, openml_task: 363624, rows: 9822, features: 85, metric: auc,
   target: "MobileHomePolicy", licence: "CC BY 4.0"}
Bank_Customer_Churn:
  {half: report, openml_task: 363619, rows: 10000, features: 10, metric: auc,
   target: "churn", licence: "Public"}
heloc:
  {half: report, openml_task: 363676, rows: 10459, features: 23, metric: auc,
   target: "RiskPerformance", licence: "Public"}
jm1:
  {half: report, openml_task: 363712, rows: 10885, features: 21, metric: auc,
   target: "defects", licence: "Public Domain"}
E-CommereShippingData:
  {half: design, openml_task: 363632, rows: 10999, features: 10, metric: auc,
   target: "ArrivedLate", licence: "Public Domain"}
online_shoppers_intention:
  {half: design, openml_task: 363691, rows: 12330, features: 17, metric: auc,
   target: "Revenue", licence: "CC BY 4.0"}
in_vehicle_coupon_recommendation:
  {half: report, openml_task: 363681, rows: 12684, features: 24, metric: auc,
   target: "AcceptCoupon", licence: "CC BY 4.0"}
miami_housing:
  {half: report, openml_task: 363686, rows: 13776, features: 15, metric: rmse,
   target: "SALE_PRC", licence: "CC BY-NC-SA"}
HR_Analytics_Job_Change_of_Data_Scientists:
  {half: design, openml_task: 363679, rows: 19158, features: 12, metric: auc,
   target: "LookingForJobChange", licence: "CC0: Public Domain"}
houses:
  {half: design, openml_task: 363678, rows: 20640, features: 8, metric: rmse,
   target: "LnMedianHouseValue", licence: "Public"}
credit_card_clients_default:
  {half: report, openml_task: 363627, rows: 30000, features: 23, metric: auc,
   target: "DefaultOnPaymentNextMonth", licence: "CC BY 4.0"}
Amazon_employee_access:
  {half: design, openml_task: 363613, rows: 32769, features: 9, metric: auc,
   target: "ResourceApproved", licence: "Public Domain"}
bank-marketing:
  {half: design, openml_task: 363618, rows: 45211, features: 13, metric: auc,
   target: "SubscribeTermDeposit", licence: "CC BY 4.0"}
Food_Delivery_Time:
  {half: report, openml_task: 363672, rows: 45451, features: 9, metric: rmse,
   target: "Time_taken(min)", licence: "Database Contents License (DbCL) v1.0"}
physiochemical_protein:
  {half: report, openml_task: 363693, rows: 45730, features: 9, metric: rmse,
   target: "ResidualSize", licence: "CC BY 4.0"}
diamonds:
  {half: design, openml_task: 363631, rows: 53940, features: 9, metric: rmse,
   target: "price", licence: "MIT License"}
Diabetes130US:
  {half: report, openml_task: 363630, rows: 71518, features: 47, metric: auc,
   target: "EarlyReadmission", licence: "CC BY 4.0"}
customer_satisfaction_in_airline:
  {half: report, openml_task: 363628, rows: 129880, features: 21, metric: auc,
   target: "satisfaction", licence: "CC0: Public Domain"}
GiveMeSomeCredit:
  {half: report, openml_task: 363673, rows: 150000, features: 10, metric: auc,
   target: "FinancialDistressNextTwoYears", licence: "Public"}
